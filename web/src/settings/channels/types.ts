export interface Kind {
  kind: string;
  title: string;
  fields: {
    name: string;
    label: string;
    help: string;
    secret: boolean;
    required: boolean;
    default: string;
  }[];
}

export interface Group {
  id: string;
  /** Others' words. */
  name: string;
  chat: string;
  state: "invited" | "joined";
  source: string;
}

export interface Channel {
  name: string;
  kind: string;
  title: string;
  identity: string;
  options: Record<string, string>;
  notify: boolean;
  state: "ok" | "warning" | "failed" | "unknown";
  detail: string;
  cause: string;
  polled: string | null;
  can_approve: boolean;
  may_approve: boolean;
  pairing: boolean;
  paired: { sender: string; name: string; allowed: boolean }[];
  groups: Group[];
}

/** The code is shown once: the daemon keeps only its hash. */
export interface Pairing extends Channel {
  code: string;
  expires: string;
}

/** What each part of a channel's card is given. */
export interface Part {
  channel: Channel;
  path: string;
  /** Waits for a request, and then for the list as it has become. */
  change<Answer>(request: Promise<Answer>): Promise<Answer>;
}
