// The kernel speaks English. These put its records into the owner's language where that loses nothing.

import type { Arguments, Reach, Verdict } from "../api/events.ts";
import type { Run } from "../api/types.ts";
import { wallTime } from "../i18n/format.ts";
import { language, lookUp, t } from "../i18n/index.ts";
import { rewritten } from "../i18n/phrases.ts";
import { daemon, nameOf, shortPath } from "../state/daemon.ts";
import { nameOfSeat } from "../state/devices.ts";
import { holderOf, isClient, whole } from "../state/ids.ts";
import { humanise } from "../ui/Fields.tsx";
import type { Call } from "./calls.ts";
import { changesSource } from "./Proposal.tsx";

export const toolName = (name: string) => lookUp(t().tools, name)?.name ?? humanise(name);

// An id says nothing to the owner.
const AN_ID = /^(mail|event|message|entry|payment)-\w+(-\w+)?$/;

const firstText = ({ text, ...others }: Arguments) =>
  [text, ...Object.values(others)].find((value): value is string =>
    typeof value === "string" && !AN_ID.test(value)
  );

export function titleOf(call: Call): string {
  const summary = call.receipt?.summary || call.action?.summary;
  // Another device's call comes without its arguments, so only its summary says what it was about.
  if (summary && (language.value === "en" || call.device || !lookUp(t().tools, call.tool))) return summary;
  const title = translated(call.seat && call.tool === "on_device" ? inner(call) : call, summary ?? "");
  return call.seat ? t().afar.titled(nameOfSeat(call.seat), title) : title;
}

/** The call that `on_device` carries. */
const inner = (call: Call): Call => ({
  ...call,
  tool: String(call.arguments.tool),
  arguments: { ...call.arguments.arguments as Arguments },
});

function translated(call: Call, summary: string): string {
  const subject = subjectOf(call, summary);
  const deed = (arranges(call) || call.tool === "file_mail" || call.tool === "home_act") &&
    lookUp(t().deeds, String(call.arguments.action ?? call.arguments.change));
  const name = deed ? t().call.deed(toolName(call.tool), deed) : toolName(call.tool);
  return subject ? t().call.title(name, subject.split("\n", 1)[0]!.slice(0, 120)) : name;
}

function subjectOf(call: Call, summary: string): string | undefined {
  if (call.tool === "forget") return call.action?.preview;
  if (call.action?.spot) return call.action.spot.label.split(" · ")[0];
  if (changesSource(call.tool) || call.tool === "home_act") return /“(.*)”/.exec(summary)?.[1];
  // Its first argument may be an id or a time, and its summary has the name.
  return (arranges(call) && call.tool !== "remind" && /“(.*)”/.exec(summary)?.[1]) ||
    firstText(call.arguments);
}

export const handOf = ({ tool }: Call) =>
  tool.startsWith("browser_")
    ? "browser"
    : /^(use_computer|computer_use)$/.test(tool)
    ? "computer"
    : /^(use_phone|mobile_use)$/.test(tool)
    ? "phone"
    : "";

export const isGesture = (tool: string) => /^(computer|mobile)_use$/.test(tool);

/** Ids, hashes and pixels say nothing to the owner. */
export function shownArguments({ tool, action, arguments: given }: Call): object {
  if (isGesture(tool)) return given.text ? { text: given.text } : {};
  return tool === "forget" && action ? { fact: action.preview } : given;
}

/** Such a call's line is the owner's confirmation, so none of it may be cut off. */
export const arranges = ({ tool }: Call) =>
  /^(remind|(add|change|start|set)_(todo|routine|task|goal))$/.test(tool);

// As `shown` writes a time, in src/gillie/routines/schedule.py.
const RESOLVED = /(, next on )?\w{3} (\d+ \w{3} \d{4}), (\d\d:\d\d) \(([^)]+)\)/;

/** The time that code made of the owner's words, where the title is a translation that lacks it. */
export function resolvedTime(call: Call): string {
  const summary = call.receipt?.summary || call.action?.summary || "";
  const found = arranges(call) && titleOf(call) !== summary && RESOLVED.exec(summary.replace(/“.*”/, ""));
  if (!found) return "";
  const [, repeats, day, clock, zone] = found;
  return t().call.resolved(wallTime(Date.parse(`${day} ${clock} UTC`)), zone!, !!repeats);
}

export const reasonOf = (verdict: Pick<Verdict, "rule" | "reason">) =>
  lookUp(t().rules, verdict.rule) ?? verdict.reason;

export function reachOf({ kind, target, identity }: Reach): string {
  const own = identity?.match(/^agent:(.+)/)?.[1];
  if (own) return t().sendAsItself(t().common.quoted(target), own);
  const [, service, name] = /^(calendar|mail):\/([^/]+)$/.exec(target) ?? [];
  if (name) return t().reach[kind](t().sources.wholes[service as "calendar" | "mail"](name));
  return t().reach[kind](
    target === daemon.value?.workspace ? t().approval.workspace : t().common.quoted(shortPath(target)),
  );
}

/** Whose run it is: a conversation's, a routine's, a task's, or a sub-agent's of one of those. */
export function runnerOf({ conversation, for: given }: Pick<Run, "conversation" | "for">): string {
  const holder = holderOf(conversation), name = nameOf(conversation, given);
  const whose = holder === "conversation" || !given ? name : t().call.title(t().nav.holders[holder], name);
  return whole(conversation) === conversation || isClient(conversation)
    ? whose
    : `${whose} · ${t().agents.one}`;
}

/** The kernel writes for the terminal and for pushes too, and in English. */
export const rephrased = (text: string) => rewritten(text, t().phrases);

/** As `Status.sentence` and the message of an outage begin, in src/gillie/sources. */
export const isAboutSources = (text: string) =>
  /^The (\w+ )?source .+ is (stale|partial|malformed|un)/.test(text);

/** What the kernel says of sources, with the app's buttons in place of commands. */
export const ofSources = (text: string) => rewritten(text, t().sources.phrases);
