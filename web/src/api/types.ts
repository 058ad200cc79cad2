// The bodies of the routes in docs/api.md.

import type {
  Arguments,
  Effect,
  JournalEvent,
  Kind,
  Label,
  Outcome,
  Post,
  Reach,
  Scope,
  Verdict,
} from "./events.ts";

type Mode = "cautious" | "balanced" | "hands-off";
export type RunStatus = "running" | "waiting" | "done" | "failed" | "stopped";

export interface State {
  version: string;
  /** What the owner calls their agent. Empty until they have said. */
  name: string;
  /** Changes with the picture that the owner chose. Empty for the default face. */
  face: string;
  /** A copy that an older version kept has none. */
  voice?: { hears: boolean; speaks: boolean };
  model: string;
  mode: Mode;
  timezone: string;
  workspace: string;
  paused: boolean;
  /** This is the home of `gillie demo`. */
  demo: boolean;
  warnings: string[];
  fixed: string[];
  limits: { message_characters: number; attachment_bytes: number };
  spent_today: number;
  sandbox: { level: "full" | "no-undo" | "none"; detail: string };
  /** Null until this device is paired. `others` are those that have tools. */
  devices: { name: string; others: { id: string; name: string; kind: "computer" | "hands" }[] } | null;
  cursor: number;
  now: string;
}

export interface Limits {
  steps: number;
  repeats: number;
  run_tokens: number;
  run_dollars: number;
  day_dollars: number;
  command_seconds: number;
  approval_hours: number;
  quiet_minutes: number;
}

export interface Rule {
  tool: string;
  decision: Verdict["decision"];
  arguments: Record<string, string>;
  reason: string;
}

export interface Policy {
  disabled: string[];
  always_ask: string[];
  always_allow: string[];
  rules: Rule[];
}

export interface Settings {
  model: string;
  base_url: string;
  mode: Mode;
  timezone: string;
  addresses: string[];
  attention: {
    morning: string;
    evening: string;
    budget: number;
    days: number;
    refine: boolean;
    names: string[];
  };
  mail: { cancel_seconds: number };
  models: {
    light: string;
    screen: string;
    embeddings: string;
    images: string;
    transcription: string;
    speech: string;
    fallbacks: string[];
    routes: Partial<Record<Label, string[]>>;
  };
  voice: { language: string; speaker: string };
  sandbox: { enabled: boolean };
  limits: Limits;
  memory: { learn: boolean };
  backups: { daily: boolean };
  channels: { language: "en" | "zh" };
  devices: { sync: boolean; approvers: string[]; phone_warnings: boolean };
  browser: { program: string; window: boolean; idle_minutes: number };
  retention: { tool_results_days: number; screenshots_days: number; caches_days: number };
  policy: Policy;
  outbox: {
    speak: "rarely" | "sometimes" | "freely";
    quiet_hours: string;
    desktop: boolean;
    ntfy_url: string;
    ntfy_text: boolean;
  };
  background: { day_dollars: number; day_runs: number; at_once: number; task_dollars: number };
  search: { provider: "duckduckgo" | "searxng" | "brave"; url: string };
}

export interface Conversation {
  id: string;
  name: string;
  status: RunStatus | "";
  /** That is the status of another device's run. */
  elsewhere: boolean;
}

export interface History {
  events: JournalEvent[];
  more: boolean;
}

export interface OpenApproval {
  id: string;
  summary: string;
  conversation: string;
  run: string;
  post: Post;
  /** The name of the routine or task, if it is one's. */
  for: string;
  /** Where it waits, unless that is here. */
  device: string;
  /** The device whose call it is, if any. */
  caller: string;
  shown_in: { conversation: string; run: string } | null;
}

export interface Grant {
  id: string;
  kind: Kind;
  target: string;
  identity: string;
  scope: Scope | "routine";
  conversation: string;
  for: string;
  expires: string | null;
  /** What narrows a grant that a run of approvals earned. */
  earned: { tool: string; labels: Label[]; origin: Effect["origin"]; arguments: string[] } | null;
  suspended: string | null;
}

export interface Tool {
  name: string;
  description: string;
  arguments: string[];
  posts: Post[];
  schema: { properties: Record<string, { type?: string }>; required?: string[] };
}

export interface Explanation extends Pick<Verdict, "decision" | "rule" | "reason"> {
  summary: string;
  warnings: string[];
  effects: Effect[];
  would_grant: Reach[];
}

export interface Secret {
  name: string;
  host: string;
  lent: boolean;
}

export interface Recipient {
  kind: "model" | "site" | "client" | "device";
  name: string;
  local: boolean;
  requests: number;
  labels: Partial<Record<Label, number>>;
  secrets: string[];
  last: string;
  runs: string[];
}

export type UndoState = "available" | "done" | "none";

export interface UndoStep {
  target: string;
  outcome: "reversed" | "conflict" | "irreversible" | "failed";
  detail: string;
}

export interface Backups {
  backups: { name: string; time: string; reason: string; bytes: number }[];
  failure: string;
  encrypted: boolean;
  key_place: "keyring" | "passphrase" | "file" | null;
  key_shown: boolean;
  set_aside: string[];
}

export interface Finding {
  check: string;
  state: "ok" | "warning" | "failed" | "unknown";
  detail: string;
}

export interface Run {
  id: string;
  position: number;
  conversation: string;
  for: string;
  request: string;
  status: RunStatus;
  started: string;
  seconds: number | null;
  tokens: number;
  cost: number | null;
  device: string;
  undo: UndoState;
  receipts: { tool: string; outcome: Outcome; summary: string; asked?: true }[];
}

export interface Prompt {
  system: string;
  tools: string[];
  messages: {
    role: "user" | "assistant" | "tool";
    text: string;
    calls: { name: string; arguments: Arguments }[];
    images: number;
  }[];
}

export interface Provider {
  id: string;
  name: string;
  base_url: string;
  needs_key: boolean;
  key_url: string;
  models: string[];
  key: "environment" | "vault" | "";
  secret: string;
}

export interface Setup {
  providers: Provider[];
  servers: { provider: string; name: string; base_url: string; models: string[] }[];
  local: { available: boolean; detail: string; name: string; download_bytes: number; installed: string[] };
  chatgpt: { signed_in: boolean; error: string };
}

export interface Download {
  state: "idle" | "downloading" | "preparing" | "done" | "failed";
  name: string;
  done_bytes: number;
  total_bytes: number;
  notices: string[];
  error: string;
}
