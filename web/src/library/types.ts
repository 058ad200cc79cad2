// The bodies of the Library's routes in docs/api.md.

export interface Fact {
  id: string;
  text: string;
  note: string;
  /** False for a heading, or any other line that is only kept. */
  fact: boolean;
  author: "owner" | "model" | "import";
  by: string;
  time: string;
  confidence: number;
  confirmed: boolean;
  unconfirmed: boolean;
  scope: string;
  until: string | null;
}

export interface NoteSummary {
  note: string;
  title: string;
  facts: number;
  fault: string;
}

export interface Note extends Omit<NoteSummary, "facts"> {
  text: string;
  lines: Fact[];
}

export interface Message {
  /** Null once it is forgotten. */
  text: string | null;
  time: string;
  event: string;
  conversation: string;
  title: string;
  run: string;
  /** The kind of import, if it was imported. */
  origin: string;
  /** In a search, where it has none of the query's words and others do. */
  related?: boolean;
  speaker?: string;
}

export type Hit = (Fact & { kind: "fact" }) | (Message & { kind: "message" });

export interface Step {
  what: "added" | "edited" | "confirmed" | "moved" | "removed" | "replaced";
  before: Fact | null;
  after: Fact | null;
}

export interface Change {
  id: string;
  position: number;
  time: string;
  via: string;
  lines: number;
  steps: Step[];
  undoable: boolean;
}

export interface Grounds extends Fact {
  current: boolean;
  replaced: Fact[];
  replaced_by: Fact | null;
  message: Message | null;
  history: Change[];
}

export interface Proposal {
  id: string;
  kind: "merge" | "contradiction" | "expired" | "unused";
  drop: Fact;
  keep: Fact | null;
}

export interface Review {
  proposals: Proposal[];
  unconfirmed: Fact[];
  proposal_count: number;
  unconfirmed_count: number;
}

export interface Forgetting {
  status: "preview" | "waiting" | "forgotten";
  subject: string;
  facts: string[];
  messages: number;
  others: number;
  mentions: Message[];
  /** To-dos, routines, tasks and goals that go with it. */
  work: { id: string; text: string }[];
  waits_for: string[];
  leftovers: string[];
}

export interface FolderEntry {
  name: string;
  kind: "folder" | "file" | "other";
  bytes: number | null;
  modified: string | null;
}

export interface Listing {
  total: number;
  entries: FolderEntry[];
}

export interface FilePreview {
  name: string;
  bytes: number;
  modified: string;
  kind: "text" | "markdown" | "image" | "document" | "none";
  text: string;
  cut: boolean;
  problem: string;
}

export type ImportKind = "chatgpt" | "claude" | "openclaw" | "hermes" | "nanobot" | "transcript" | "gillie";

export interface ImportReport {
  messages: number;
  conversations: number;
  facts: number;
  notes: Record<string, number>;
  routines: number;
  todos: number;
  goals: number;
  tasks: number;
  skills: number;
  notice: string;
  events: number;
  known: number;
  forgotten: number;
  warning: string;
  passed_over: { file: string; line: number | null; name: string; reason: string }[];
  passed_over_count: number;
  reasons: Record<string, number>;
}

export interface Import {
  id: string;
  kind: ImportKind;
  name: string;
  state: "reading" | "ready" | "importing" | "done" | "failed";
  progress: number;
  report: ImportReport | null;
  error: string;
}

export interface Imports {
  /** `path` is where that agent was found on the daemon's computer, if it was. */
  kinds: { kind: ImportKind; path: string }[];
  current: Import | null;
}
