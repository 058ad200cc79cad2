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

/** An event of an unknown type has no data either, and neither have the copies that go with a message. */
export const wasErased = ({ type, data }: JournalEvent) =>
  !data && (type === "owner.message" || type === "model.replied");

export interface Standing {
  run: string;
  status: RunStatus | "stopping" | "";
  /** A question waits for the next message. */
  asked: boolean;
  inBackground: boolean;
  ended?: EventOf<"run.ended">;
}

const MOVES_ON = /^(run\.started|owner\.message|approval\.settled|call\.intent|model\.replied)$/;

/** Where the conversation's last run stands. */
export function standingOf(events: JournalEvent[]): Standing {
  const standing: Standing = { run: "", status: "", asked: false, inBackground: false };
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
  return { ...standing, inBackground: awaitsBackground(events, standing.run) };
}

/** The model has had its say, and the run only waits for something in the background. */
function awaitsBackground(events: JournalEvent[], run: string): boolean {
  const jobs = new Set<string | undefined>();
  let answered = false;
  for (const event of events.filter((each) => each.run === run)) {
    if (event.type === "call.detached") jobs.add(event.data?.call);
    else if (event.type === "model.replied") answered = !event.data?.message.calls.length;
    else if (event.type === "owner.message") answered = false;
    else if (event.type === "call.receipt" && jobs.delete(event.data?.call)) answered = false;
  }
  return answered && jobs.size > 0;
}
