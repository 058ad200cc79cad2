// The bodies of the routes for sources, and the cards that their tools give.

export const KINDS = [
  "mail",
  "calendar",
  "contacts",
  "messages",
  "feed",
  "money",
  "health",
  "command",
  "plugin",
] as const;
export type SourceKind = typeof KINDS[number];
/** Code that gives plain items, and no file or account. */
export const isReporting = (kind: SourceKind) => kind === "command" || kind === "plugin";
export type SourceState = "fresh" | "stale" | "partial" | "malformed" | "unauthorized" | "unavailable";
export type Vendor = "google" | "microsoft";
export type Options = Record<string, string>;

export interface Source {
  name: string;
  kind: SourceKind;
  location: string;
  user: string;
  options: Options;
  signs_in: "" | "password" | "link" | Vendor;
  writable: boolean;
  can_write: boolean;
  uploaded: boolean;
  every_minutes: number;
  budget_minutes: number;
  state: SourceState;
  detail: string;
  as_of: string | null;
  tried: string | null;
  items: number;
  syncing: boolean;
  progress: string;
  problems: { origin: string; cause: string }[];
  problem_count: number;
}

/** How to register an OAuth client of one's own. */
export interface Guide {
  vendor: Vendor;
  steps: string[];
  needs_secret: boolean;
  /** Of a client that another source already uses. */
  client_id: string;
}

export interface Access {
  guide: Guide | null;
  writing_needs_sign_in: boolean;
}

/** What an enabled plugin reads, with its form: each field's name and label. */
export interface PluginSource {
  plugin: string;
  title: string;
  fields: Record<string, string>;
}

export interface NewSource {
  kind: SourceKind;
  location: string;
  options: Options;
  name?: string;
  writable?: boolean;
}

export interface Plan {
  location: string;
  needs_password: boolean;
  advice: string;
  can_write: boolean;
  provider: string;
  oauth_offered: Vendor | "";
  guide: Guide | null;
}

export interface SignIn {
  id: string;
  url: string;
  state: "waiting" | "done" | "failed";
  error: string;
  source: string;
}

export interface MailRow {
  id: string;
  subject: string;
  from: string;
  date: string | null;
  snippet: string;
  unread: boolean;
  relation: "to_me" | "copied" | "from_me" | "bulk" | "other";
  attachments: string[];
}

export interface Mail extends MailRow {
  to: string[];
  cc: string[];
  text: string;
  flaw: string;
}

export interface CalendarEvent {
  id: string;
  title: string;
  start: string;
  end: string;
  all_day: boolean;
  location: string;
  calendar: string;
}

export interface ChartCard {
  kind: "chart";
  title: string;
  unit: string;
  style: "bar" | "line";
  labels: string[];
  series: { name: string; values: number[] }[];
}

export type Card =
  | { kind: "mail"; messages: MailRow[] }
  | { kind: "events"; events: CalendarEvent[] }
  | { kind: "picture"; path: string; alt: string }
  | ChartCard;

/** Amounts are text, so that they stay exact. */
export interface Charge {
  payee: string;
  currency: string;
  every: string;
  amount: string;
  before: string | null;
  a_year: string;
  last: string;
  next: string | null;
}

export interface Money {
  spending: { currency: string; from: string; to: string; spent: string }[];
  recurring: Charge[];
  cards: ChartCard[];
  notes: string[];
}
