// To-dos, routines, tasks, goals and the outbox, as src/gillie/desk gives them.

import type { MessageKind, Question } from "./events.ts";
import type { Grant, OpenApproval } from "./types.ts";

export type Priority = "low" | "normal" | "high";

export interface When {
  words: string;
  words_zh: string;
  repeats: boolean;
  times: string[];
}

export interface Housed {
  id: string;
  /** The device that fires or runs it, unless that is this one. */
  home: string;
}

export interface Todo extends Housed {
  text: string;
  reminder: boolean;
  priority: Priority;
  state: "open" | "done" | "dropped";
  when: string;
  when_zh: string;
  zone: string;
  repeats: boolean;
  due: string | null;
  overdue: boolean;
}

export type Start = "schedule" | "webhook" | "file" | "page" | "price" | "event";
type Open = "queued" | "running" | "waiting";
export type Standing =
  | Open
  | "reported"
  | "quiet"
  | "rehearsed"
  | "failed"
  | "stopped"
  | "missed"
  | "skipped";

export interface Routine extends Housed {
  name: string;
  instructions: string;
  state: "on" | "off" | "removed";
  author: "owner" | "model" | "import";
  kind: Start;
  when: string;
  when_zh: string;
  zone: string;
  next: string | null;
  tools: string[] | null;
  model: string;
  dollars: number;
  minutes: number;
  day_runs: number;
  last: { time: string; outcome: Standing } | null;
  watch: { looked: string | null; fault: string; seen: string } | null;
  runs: number;
  cost: number | null;
}

export interface WholeRoutine extends Routine {
  history: Occurrence[];
  grants: Grant[];
}

export interface Delivery {
  channel: "app" | "desktop" | "ntfy" | "push" | "chats";
  state: "waiting" | "delivered" | "held" | "failed" | "unavailable" | "off";
  detail: string;
}

export interface Occurrence {
  position: number;
  time: string;
  outcome: Standing;
  why: string;
  late: boolean;
  missed: number;
  missed_since: string | null;
  cause: string;
  run: string;
  report: string;
  cost: number | null;
  tokens: number;
  deliveries: Delivery[];
  rehearsal: { would_do: string[]; would_ask: string[] } | null;
}

export interface Step {
  text: string;
  state: "todo" | "doing" | "verified" | "done" | "unverified" | "failed" | "dropped";
  detail: string;
  runs: string[];
  checkpoint: boolean;
}

export interface Task extends Housed {
  goal: string;
  state: "running" | "waiting" | "sleeping" | "paused" | "verified" | "unverified" | "failed" | "cancelled";
  /** Empty once it has ended. */
  doing: "" | "plan" | "step" | "mend" | "steer" | "check";
  until: string | null;
  question: Question | null;
  approvals: OpenApproval[];
  steps: Step[];
  report: string;
  moving_to: string;
  /** Its old home has let it go, and its new one still lacks its results. */
  arriving: boolean;
  /** The first checkpoint that it can be rolled back to. */
  earliest: number;
  cost: number;
  budget: number;
  towards: string;
  updated: string;
  grants: Grant[];
}

export interface Goal extends Housed {
  text: string;
  state: "open" | "done" | "dropped";
  milestones: { text: string; due: string | null; reached: boolean }[];
  check_in: string;
  check_in_zh: string;
  next: string | null;
}

export interface Overview {
  approvals: OpenApproval[];
  questions: Task[];
  due: Todo[];
  rang: Todo[];
  running: { id: string; kind: "routine" | "task"; title: string; home: string }[];
  next: { id: string; kind: "todo" | "routine" | "task" | "goal"; title: string; time: string }[];
  halted: boolean;
}

export interface Message {
  id: string;
  position: number;
  kind: MessageKind;
  title: string;
  text: string;
  about: string;
  time: string;
  held: "" | "speak" | "quiet-hours" | "enough-today";
  deliveries: Delivery[];
}

export interface Day {
  day: string;
  dollars: number;
  /** A part of `dollars`. */
  routines: number;
}

export interface Specialist {
  name: string;
  role: string;
  tools: string[];
  model: string;
}
