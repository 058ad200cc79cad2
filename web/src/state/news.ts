// What Gillie said first in a chat that is not open, and the app's own passing remarks.

import { signal } from "@preact/signals";
import type { EventOf, JournalEvent } from "../api/events.ts";
import { listed } from "./daemon.ts";

const MOST = 50;
const FRESH_MS = 3_600_000; // catching up brings all that another device ever said

export const unread = signal<EventOf<"told">[]>([]);
export const remark = signal<{ text: string } | undefined>(undefined);

export function noteNews(event: JournalEvent): void {
  if (event.device && Date.now() - Date.parse(event.time) > FRESH_MS) return;
  if (event.type !== "told" || !event.data) return;
  unread.value = [...unread.value, event].slice(-MOST);
  listed(event.conversation); // so that the menu can mark it, however old it is
}

function drop(gone: (news: EventOf<"told">) => boolean): void {
  if (unread.value.some(gone)) unread.value = unread.value.filter((news) => !gone(news));
}

export const readNews = (conversation: string) => drop((news) => news.conversation === conversation);
/** The owner has dealt with this to-do, routine, task or goal. */
export const settleNews = (about: string) => drop((news) => news.data?.about === about);
export const eraseNews = (ids: string[]) => drop((news) => ids.includes(news.id));
