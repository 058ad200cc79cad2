// The kernel speaks English. These put its records into the owner's language where that loses nothing.

import type { Arguments, Reach, Verdict } from "../api/events.ts";
import { language, lookUp, t } from "../i18n/index.ts";
import { daemon, shortPath } from "../state/daemon.ts";
import { humanise } from "../ui/Fields.tsx";
import type { Call } from "./calls.ts";

export const toolName = (name: string) => lookUp(t().tools, name)?.name ?? humanise(name);

const firstText = ({ text, ...others }: Arguments) =>
  [text, ...Object.values(others)].find((value) => typeof value === "string");

export function titleOf(call: Call): string {
  const summary = call.receipt?.summary || call.action?.summary;
  if (summary && (language.value === "en" || !lookUp(t().tools, call.tool))) return summary;
  const subject = call.tool === "forget" ? call.action?.preview : firstText(call.arguments);
  return subject
    ? t().call.title(toolName(call.tool), subject.split("\n", 1)[0]!.slice(0, 120))
    : toolName(call.tool);
}

export const reasonOf = (verdict: Pick<Verdict, "rule" | "reason">) =>
  lookUp(t().rules, verdict.rule) ?? verdict.reason;

export function reachOf({ kind, target }: Reach): string {
  return t().reach[kind](
    target === daemon.value?.workspace ? t().approval.workspace : t().common.quoted(shortPath(target)),
  );
}
