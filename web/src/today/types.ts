// The bodies of Today's routes, as src/gillie/desk/today.py makes them.

import type { CalendarEvent, SourceKind, SourceState } from "../api/sources.ts";

export interface Evidence {
  id: string;
  subject: string;
  quote: string;
  from: string;
  address: string;
  date: string;
  kind: "mail" | "chat" | "feed";
}

interface Common {
  id: string;
  title: string;
  with: string;
  why: string;
  refined: boolean;
  evidence: Evidence[];
}

/** Of the ledger. */
export interface Entry extends Common {
  kind: "owe" | "promised" | "waiting";
  due: string | null;
  overdue: boolean;
  snoozed_until: string | null;
  next_step: string;
  closes: string;
}

/** It has no due date and no next step, so nothing can draw it as urgent. */
interface Notable extends Common {
  kind?: undefined;
  matches: string;
  link: string;
}

export type Item = Entry | Notable;
export type How = "done" | "dismissed" | "snoozed" | "same";

export interface Proposal {
  id: string;
  kind: string;
  text: string;
  evidence: string[];
  state: "proposed" | "accepted" | "suspended";
}

export interface Brief {
  date: string;
  sources: { name: string; kind: SourceKind; state: SourceState; detail: string; as_of: string | null }[];
  notes: string[];
  agenda: CalendarEvent[];
  items: Item[];
  omitted: { id: string; title: string; reason: string; with: string }[];
  omitted_count: number;
  ledger: Entry[];
  proposals: Proposal[];
  interests: { name: string; kind: "person" | "project" | "interest"; fact: string }[];
}

export interface Drafted {
  text: string;
  by_model: boolean;
  note: string;
  cannot_send: string;
}
