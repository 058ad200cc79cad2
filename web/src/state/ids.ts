// What an id tells by its shape, as src/gillie/core/charters.py and routines/shelf.py make them.

import type { Scope } from "../api/events.ts";

export type WorkKind = "todo" | "routine" | "task" | "goal";
/** What a conversation belongs to, and so what a lasting yes in it is tied to. */
type Holder = "conversation" | "routine" | "task";

/** The conversation or run that a sub-agent's belongs to. Any other is its own. */
export const whole = (id: string) => id.split(".")[0]!;

/** Another agent's, through `gillie mcp serve`. */
export const isClient = (id: string) => id.startsWith("client-");

/** Such a client is another of the owner's devices, as in src/gillie/core/clients.py. */
export const isDevice = (id: string) => /^client-\w{11}/.test(id);

export const kindOf = (id: string) => /^(todo|routine|task|goal)-/.exec(id)?.[1] as WorkKind | undefined;

export function holderOf(conversation: string): Holder {
  const kind = kindOf(conversation);
  return kind === "routine" || kind === "task" ? kind : "conversation";
}

/** A scope, by what it means in this conversation. */
export const spanOf = (scope: Scope | "routine", conversation: string) =>
  scope !== "conversation" ? scope : isDevice(conversation) ? "device" : holderOf(conversation);
