// Turning what the owner filled in into a rule that catches what they meant.

import type { Rule, Tool } from "../../api/types.ts";
import { toolName } from "../../chat/words.ts";
import { t } from "../../i18n/index.ts";
import { daemon } from "../../state/daemon.ts";
import { matches } from "../patterns.ts";
import { change } from "../store.ts";
import { st } from "../words.ts";

export const ANY_TOOL = "*";
export const BLANK: Rule = { tool: ANY_TOOL, decision: "ask", arguments: {}, reason: "" };

const PATHS = ["path", "source", "destination"];
const ANCHORED = /^([/\\~*]|[a-z]:)/i;

export function toolsName(pattern: string): string {
  if (pattern === ANY_TOOL) return st().ownRules.anyTool;
  return /[*?]/.test(pattern) ? t().common.toolsLike(pattern) : toolName(pattern);
}

/** The arguments that a rule for these tools can be about. A command's connections count as its `url`. */
export function argumentsOf(pattern: string, tools: Tool[]): string[] {
  if (pattern === ANY_TOOL) return ["path", "url", "command"];
  const names = tools.filter((tool) => matches(tool.name, pattern)).flatMap((tool) => tool.arguments);
  return [...new Set(names.includes("command") ? [...names, "url"] : names)];
}

/** A relative path would catch only that one spelling, and a site without its scheme nothing at all. */
export function patternFor(name: string, typed: string): string {
  if (name === "url" && !/^(https?:\/\/|\*)/.test(typed)) throw new Error(st().ownRules.needsScheme);
  return PATHS.includes(name) && !ANCHORED.test(typed) ? `${daemon.value!.workspace}/${typed}` : typed;
}

/** By content and not by place, since the list may have changed elsewhere. `BLANK` stands for a new rule. */
export function replaceRule(old: Rule, ...replacement: Rule[]): Promise<void> {
  return change(({ policy: { rules } }) => {
    const index = old === BLANK
      ? rules.length
      : rules.findIndex((rule) => JSON.stringify(rule) === JSON.stringify(old));
    if (index < 0) throw new Error(st().ownRules.changedElsewhere);
    return { "policy.rules": rules.toSpliced(index, 1, ...replacement) };
  });
}
