// The journal's events, as src/gillie/core/events.py defines them.

import type { Card } from "./sources.ts";

export type Arguments = Record<string, unknown>;
export type Kind = "read" | "write" | "delete" | "fetch" | "send" | "pay" | "run";
export type Scope = "once" | "conversation" | "always";
export type Post = "chat" | "routine" | "task" | "agent" | "client" | "device" | "operator";
export type MessageKind = "reminder" | "question" | "failure" | "report" | "check-in";
export type Outcome = "verified" | "done" | "failed" | "denied" | "unknown";
export const LABELS = ["private", "untrusted", "health"] as const;
export type Label = typeof LABELS[number];

export interface Reach {
  kind: Kind;
  target: string;
  /** Under which it sends: `owner`, or `agent:` and Gillie's own address or number. */
  identity?: string;
}

export interface Effect extends Reach {
  place: "workspace" | "outside" | "local-network" | "off-limits";
  origin: "owner" | "search" | "redirect" | "command" | "shown" | "untrusted" | "model";
  /** Those in the text that the owner did not type. */
  links: string[];
}

/** A site that a call really reached. */
export interface Contact {
  kind: Kind;
  site: string;
  secrets: string[];
}

export interface Picture {
  media_type: string;
  data: string;
}

export type Hand = "browser" | "computer" | "phone";

export interface Behind {
  identity: string;
  asked_by: string;
  approved_by: string;
}

export interface Action {
  summary: string;
  risk: "read" | "write" | "dangerous";
  effects: Effect[];
  preview: string;
  preview_kind: "text" | "diff" | "command";
  /** The real element under a gesture. */
  spot?: { label: string; picture: Picture | null } | null;
  warnings: string[];
  background: boolean;
  /** Seconds for which it waits, so that the owner can still stop it. */
  grace: number;
  undoable: boolean;
  tool: string;
  arguments: Arguments;
}

export interface Verdict {
  decision: "allow" | "ask" | "deny";
  rule: string;
  reason: string;
  policy: string;
  reach: Reach[];
}

interface Usage {
  input: number;
  output: number;
  cached: number;
  estimated: boolean;
}

export interface Question {
  text: string;
  choices: string[];
}

export interface Payloads {
  "conversation.opened": { name: string };
  "owner.message": { text: string; attachments: string[]; key: string; by?: string; quoted?: string };
  "run.started": unknown;
  "run.briefed": { text: string; note: string };
  "run.waiting": { until: number | null };
  "run.woken": { text: string; part: string };
  "run.stopping": unknown;
  "run.ended": { status: "done" | "failed" | "stopped"; reason: string; retry: boolean };
  "notice": { text: string };
  "told": { message: string; kind: MessageKind; title: string; text: string; about: string };
  "pause.set": { paused: boolean };
  "model.replied": {
    message: {
      text: string;
      reasoning: string;
      model: string;
      calls: { ref: string; name: string; arguments: Arguments }[];
    };
    usage: Usage;
    cost: number | null;
    seconds: number;
    cut_off: boolean;
    /** The owner made this call from a form, and no model had a part in it. */
    direct: boolean;
  };
  "model.called": {
    role: string;
    model: string;
    usage: Usage;
    cost: number | null;
    seconds: number;
    error: string;
  };
  "context.summarised": { text: string };
  "context.cleared": unknown;
  "context.recalled": { text: string; facts: string[] };
  "context.caught_up": { text: string };
  "device.changed": unknown;
  "content.erased": { events: string[] };
  "approval.asked": {
    id: string;
    call: string;
    action: Action;
    verdict: Verdict;
    expires: number;
    post: Post;
  };
  "approval.settled": {
    id: string;
    answer: "approved" | "denied" | "expired" | "withdrawn";
    scope: Scope | "routine";
    by: string;
  };
  "grant.given": unknown;
  "grant.revoked": unknown;
  "grant.earned": unknown;
  "grant.declined": unknown;
  "grant.suspended": unknown;
  "grant.resumed": unknown;
  "run.undoing": unknown;
  "call.intent": { call: string; action: Action; verdict: Verdict };
  "call.held": { call: string; effect: Effect; contacts: Contact[] };
  "hand.given": { hand: Hand; taken: boolean };
  "call.sent": { call: string; seat: string };
  "call.heard": { call: string; state: "started" | "waiting" | "over" };
  "call.detached": { call: string };
  "call.changed": { call: string; count: number; paths: string[]; undoable: boolean };
  "run.undone": {
    reversed: number;
    conflicts: number;
    irreversible: number;
    failed: number;
    rescued: string;
  };
  "call.receipt": {
    call: string;
    tool: string;
    outcome: Outcome;
    summary: string;
    text: string;
    changed: boolean;
    contacts: Contact[];
    length?: number;
    seconds: number;
    verdict: Verdict | null;
    images: number;
    picture?: boolean;
    authority?: Behind | null;
    question: Question | null;
    card: Card | { kind: "hand-over"; hand: Hand } | null;
    wait: { until: number | null; run: string } | null;
    rehearsed: boolean;
  };
}

export interface EventOf<Type extends keyof Payloads> {
  position: number;
  id: string;
  type: Type;
  time: string;
  conversation: string;
  run: string;
  labels: Label[];
  /** The other device that it came from, in outline. Empty for this one's own. */
  device: string;
  data: Payloads[Type] | null;
  /** It has no data because that stayed on its device. */
  withheld?: boolean;
}

/** A newer daemon may send other types too, so every switch over `type` passes over the rest. */
export type JournalEvent = { [Type in keyof Payloads]: EventOf<Type> }[keyof Payloads];

export interface Delta {
  conversation: string;
  run: string;
  kind: "text" | "reasoning" | "status" | "reset";
  text: string;
}

export interface Fault {
  conversation: string;
  text: string;
}
