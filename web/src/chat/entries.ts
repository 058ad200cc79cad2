// Turns a run of events into the things that a reader sees.

import type { EventOf, JournalEvent } from "../api/events.ts";
import type { RunStatus } from "../api/types.ts";
import { type Call, Calls } from "./calls.ts";

export type Entry = { key: string; event: JournalEvent; call?: undefined } | { key: string; call: Call };

export function entriesOf(events: JournalEvent[]): Entry[] {
  const calls = new Calls();
  return events.flatMap((
    event,
  ) => [{ key: event.id, event }, ...calls.read(event).map((call) => ({ key: call.ref, call }))]);
}

export interface Standing {
  run: string;
  status: RunStatus | "stopping" | "";
  /** A question waits for the next message. */
  asked: boolean;
  ended?: EventOf<"run.ended">;
}

const MOVES_ON = /^(run\.started|owner\.message|approval\.settled|call\.intent|model\.replied)$/;

/** Where the conversation's last run stands. */
export function standingOf(events: JournalEvent[]): Standing {
  const standing: Standing = { run: "", status: "", asked: false };
  for (const event of events) {
    if (event.type === "call.receipt" && event.data?.question) standing.asked = true;
    if (event.type === "owner.message" || event.type === "run.ended") standing.asked = false;
    if (event.type === "run.started") {
      Object.assign(standing, { run: event.run, status: "running", ended: undefined });
    } else if (event.run !== standing.run) continue;
    else if (event.type === "run.ended") {
      Object.assign(standing, { status: event.data?.status ?? "done", ended: event });
    } else if (event.type === "run.stopping") standing.status = "stopping";
    else if (event.type === "run.waiting") standing.status = "waiting";
    else if (standing.status === "waiting" && MOVES_ON.test(event.type)) standing.status = "running";
  }
  return standing;
}
