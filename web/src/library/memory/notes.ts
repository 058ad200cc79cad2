// What the notes are called.

import { signal } from "@preact/signals";
import { api } from "../../api/client.ts";
import { calendarDay } from "../../i18n/format.ts";
import { agentName } from "../../state/daemon.ts";
import type { NoteSummary } from "../types.ts";
import { l } from "../words.ts";
import { useMemory } from "./useMemory.ts";

const KINDS = [
  [/^SOUL\.md$/, "soul"],
  [/^USER\.md$/, "user"],
  [/^MEMORY\.md$/, "memory"],
  [/^people\//, "person"],
  [/^projects\//, "project"],
  [/^diary\//, "diary"],
] as const;

export type NoteKind = typeof KINDS[number][1] | "other";

export const kindOf = (note: string): NoteKind => KINDS.find(([name]) => name.test(note))?.[1] ?? "other";

const titles = signal(new Map<string, string>());

/** The diary comes with so many days, until the earlier ones are asked for. */
export const RECENT_DAYS = 31;
export const wholeDiary = signal(false);

export function useNotes() {
  return useMemory(async () => {
    const notes = await api.get<NoteSummary[]>(wholeDiary.value ? "memory/notes" : "memory/notes?recent=1");
    titles.value = new Map(notes.map(({ note, title }) => [note, title]));
    return notes;
  }, [wholeDiary.value]);
}

export function noteName(note: string): string {
  const kind = kindOf(note), words = l().notes;
  if (kind === "soul") return words.soul(agentName.value);
  if (kind === "user" || kind === "memory") return words[kind];
  const day = /^diary\/(\d{4}-\d\d-\d\d)\.md$/.exec(note)?.[1];
  return day ? calendarDay(day) : titles.value.get(note) ?? note.replace(/^.*\/|\.md$/g, "");
}
