// Each open conversation's events, and the reply that is on its way.

import { batch, computed, signal } from "@preact/signals";
import { api, url } from "../api/client.ts";
import type { Delta, Fault, JournalEvent } from "../api/events.ts";
import type { History } from "../api/types.ts";
import { dropAcknowledged } from "./outbox.ts";
import { table } from "./stored.ts";

export interface Live {
  text: string;
  reasoning: string;
  status: string;
}

const SILENCE: Live = { text: "", reasoning: "", status: "" };

const FLOOD = 1000, AFTER_FLOOD = 200;
/** Few enough events to be drawn between two frames. */
const EARLIER_PAGE = 40;

const speaking = new Set<string>();
const followed = new Set<string>();
/** Kept, since a page of history that was read before an erasure may arrive after it. */
const erased = new Set<string>();

/** Counts erasures, for whatever else holds a copy of the journal's words. */
export const erasures = signal(0);

/** Whole runs from before the latest page. They are kept apart, so that nothing costs more for there being many. */
export interface Page {
  start: number;
  events: JournalEvent[];
  runs: Set<string>;
  more: boolean;
}

export const timelineOf = table(() => {
  const events = signal<JournalEvent[]>([]), earlier = signal<Page[]>([]);
  return {
    /** The latest page, and all that has come since. */
    events,
    earlier,
    lastTold: computed(() => lastTold([...earlier.value.map((page) => page.events), events.value])),
    live: signal(SILENCE),
    fault: signal(""),
    loaded: signal(false),
    more: signal(false),
    /** Where the latest page begins. */
    start: 0,
    /** How many events other devices have added since it was last cut. */
    flood: 0,
  };
});

/** The id of the last message about each thing. */
function lastTold(pages: JournalEvent[][]): Map<string | undefined, string> {
  const ids = new Map<string | undefined, string>();
  for (const events of pages) {
    for (const event of events) if (event.type === "told") ids.set(event.data?.about, event.id);
  }
  return ids;
}

/** History and the stream overlap, so events are joined by their position. */
function joined(known: JournalEvent[], arrived: JournalEvent[]): JournalEvent[] {
  const byPosition = new Map([...arrived, ...known].map((event) => [event.position, event]));
  return [...byPosition.values()].sort((a, b) => a.position - b.position)
    .map((event) => erased.has(event.id) ? { ...event, data: null, withheld: false } : event);
}

function merge(conversation: string, arrived: JournalEvent[]): void {
  const { events } = timelineOf(conversation);
  events.value = joined(events.value, arrived);
}

/** An undo, say, comes long after its run. What Gillie says unasked stands at its own time. */
const belongsTo = ({ runs }: Pick<Page, "runs">, event: JournalEvent) =>
  runs.has(event.run) && event.type !== "told";

export function erase(ids: string[]): void {
  for (const id of ids) erased.add(id);
  for (const conversation of followed) {
    const { earlier } = timelineOf(conversation);
    earlier.value = earlier.value.map((page) => ({ ...page, events: joined(page.events, []) }));
    merge(conversation, []);
  }
  erasures.value++;
}

/** The latest page, unless it is there already. */
export async function loadHistory(conversation: string): Promise<true> {
  const timeline = timelineOf(conversation);
  if (timeline.loaded.value) return true;
  followed.add(conversation);
  const page = await api.get<History>(url`conversations/${conversation}/events`);
  merge(conversation, page.events);
  timeline.start = page.events[0]?.position ?? 0;
  timeline.more.value = page.more;
  return timeline.loaded.value = true;
}

export async function loadEarlier(conversation: string): Promise<void> {
  const timeline = timelineOf(conversation), { earlier, events } = timeline;
  const oldest = () => earlier.value[0]?.start ?? timeline.start, before = oldest();
  const page = await api.get<History>(
    url`conversations/${conversation}/events?before=${before}&limit=${EARLIER_PAGE}`,
  );
  if (oldest() !== before) return; // it was asked for twice, or the pages have been dropped
  const runs = new Set(page.events.filter(({ type }) => type === "run.started").map(({ run }) => run));
  const late = events.value.filter((event) => belongsTo({ runs }, event));
  const start = page.events[0]?.position ?? 0;
  batch(() => {
    if (late.length) events.value = events.value.filter((event) => !late.includes(event));
    earlier.value = [{ start, runs, events: joined(late, page.events), more: page.more }, ...earlier.value];
  });
}

export function dropEarlier(conversation: string): void {
  timelineOf(conversation).earlier.value = [];
}

/** Whether an earlier page has taken it. */
function addToEarlier(event: JournalEvent): boolean {
  const { earlier } = timelineOf(event.conversation);
  const index = earlier.value.findIndex((page) => belongsTo(page, event)), page = earlier.value[index];
  if (page) earlier.value = earlier.value.with(index, { ...page, events: joined(page.events, [event]) });
  return !!page;
}

export function addEvent(event: JournalEvent): void {
  if (event.device) return addFromAfar(event);
  const timeline = timelineOf(event.conversation);
  if (event.type === "model.replied" || event.type === "run.ended") timeline.live.value = SILENCE;
  timeline.fault.value = "";
  if (followed.has(event.conversation) && !addToEarlier(event)) merge(event.conversation, [event]);
}

/** It says nothing of this device's reply. Catching up may bring years, of which the page keeps the end. */
function addFromAfar(event: JournalEvent): void {
  if (!followed.has(event.conversation) || addToEarlier(event)) return;
  const timeline = timelineOf(event.conversation), known = timeline.events.value;
  if (event.position > (known.at(-1)?.position ?? 0)) timeline.events.value = [...known, event];
  else merge(event.conversation, [event]);
  if (++timeline.flood < FLOOD) return;
  timeline.flood = 0;
  const events = timeline.events.value, own = events.findLastIndex((each) => !each.device && each.run);
  const open = own >= 0 && events[own]!.type !== "run.ended" ? events[own]!.run : undefined;
  const cut = events.findLastIndex(({ type, run }, index) =>
    type === "run.started" && (open ? run === open : index < events.length - AFTER_FLOOD)
  );
  if (cut <= 0) return;
  timeline.events.value = events.slice(cut);
  dropEarlier(event.conversation);
  dropAcknowledged(); // its event may be among those
  timeline.start = events[cut]!.position;
  timeline.more.value = true;
}

export function addDelta({ conversation, kind, text }: Delta): void {
  const { live, fault } = timelineOf(conversation);
  speaking.add(conversation);
  fault.value = "";
  if (kind === "reset") live.value = SILENCE;
  else if (kind === "status") live.value = { ...live.value, status: text };
  else live.value = { ...live.value, status: "", [kind]: live.value[kind] + text };
}

export function addFault({ conversation, text }: Fault): void {
  const { live, fault } = timelineOf(conversation);
  speaking.add(conversation);
  live.value = SILENCE; // that reply was never recorded
  fault.value = text;
}

/** A new connection repeats all that has been said so far, and any fault that still stands. */
export function dropDeltas(): void {
  for (const { live, fault } of [...speaking].map(timelineOf)) {
    live.value = SILENCE;
    fault.value = "";
  }
  speaking.clear();
}

export async function resume(conversation: string): Promise<void> {
  const { fault } = timelineOf(conversation);
  const standing = fault.value;
  fault.value = ""; // first, since the same fault may be back before the answer is
  try {
    await api.post(url`conversations/${conversation}/resume`);
  } catch (error) {
    fault.value = standing;
    throw error;
  }
}
