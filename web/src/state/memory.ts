// Tells the pages that show memory when to look again.

import { signal } from "@preact/signals";
import type { JournalEvent } from "../api/events.ts";
import { refreshSoon } from "./daemon.ts";

const CHANGES_MEMORY = /^(memory\.(?!used|learnt)|content\.erased)/;
const BURST_MS = 250; // an import brings thousands of events

export const memoryChanges = signal(0);

let due: ReturnType<typeof setTimeout> | undefined;

export function noteMemoryEvent({ type }: JournalEvent): void {
  if (!CHANGES_MEMORY.test(type)) return;
  due ??= setTimeout(() => {
    due = undefined;
    memoryChanges.value++;
    refreshSoon(); // the agent's name is a line of memory
  }, BURST_MS);
}
