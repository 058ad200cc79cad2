// What the daemon last said of itself, for every page to read.

import { computed, signal } from "@preact/signals";
import { api } from "../api/client.ts";
import type { Conversation, OpenApproval, State } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { holderOf, isClient, isDevice, whole } from "./ids.ts";
import { keptState } from "./kept.ts";
import { work } from "./work.ts";

export const MAIN = "main";

export const daemon = signal<State | undefined>(undefined);
/** So many come besides the main one and those that are at work, until `listAll` asks for the rest. */
export const RECENT = 20;
export const conversations = signal<Conversation[]>([]);
export const allListed = signal(false);
export const approvals = signal<OpenApproval[]>([]);

export type Mood = "idle" | "working" | "waiting" | "asleep";

export const agentName = computed(() => daemon.value?.name || "Gillie");

export const paused = computed(() => daemon.value?.paused ?? false);

/** Another device's run counts only where the owner can answer it from here. */
export function statusHere({ id, status, elsewhere }: Conversation): Conversation["status"] {
  if (asksAcross(id).length) return "waiting";
  return elsewhere ? "" : status;
}

/** The approvals that a conversation waits for, and that none of its events tell of. */
export const asksAcross = (conversation: string) =>
  approvals.value.filter((each) =>
    (each.device || each.caller) && each.shown_in?.conversation === conversation
  );

export const mood = computed<Mood>(() => {
  const any = (status: string) => conversations.value.some((each) => statusHere(each) === status);
  if (paused.value) return "asleep";
  if (approvals.value.length || work.value?.questions.length || any("waiting")) return "waiting";
  return any("running") || work.value?.running.some(({ home }) => !home) ? "working" : "idle";
});

let asked = 0, applied = 0, ahead = 0, wantsAll = false;

/** A phone's clock may be seconds off, which is all that a countdown has. */
export const daemonNow = () => Date.now() + ahead;

export async function refresh(): Promise<State> {
  const turn = ++asked, all = wantsAll;
  // The state comes first, so that a stream from its cursor misses no change to the lists.
  const state = await api.get<State>("state");
  ahead = Date.parse(state.now) - Date.now();
  const lists = await Promise.all([
    api.get<Conversation[]>(all ? "conversations" : `conversations?limit=${RECENT}`),
    api.get<OpenApproval[]>("approvals"),
  ]);
  if (turn > applied) {
    applied = turn;
    [conversations.value, approvals.value] = lists;
    allListed.value = all || lists[0].length <= RECENT;
    daemon.value = state;
    keptState.value = { state, conversations: lists[0].map((each) => ({ ...each, status: "" })) };
  }
  return state;
}

/** Enough to draw the app when it is opened offline. */
export function recall(): void {
  if (daemon.value || !keptState.value) return;
  conversations.value = keptState.value.conversations;
  allListed.value = conversations.value.length <= RECENT;
  daemon.value = keptState.value.state;
}

let due: ReturnType<typeof setTimeout> | undefined;

/** One refresh for a burst of events. If it fails, reconnecting makes up for it. */
export function refreshSoon(): void {
  due ??= setTimeout(() => {
    due = undefined;
    refresh().catch(() => undefined);
  }, 80);
}

export function listAll(): void {
  if (allListed.value || wantsAll) return;
  wantsAll = true;
  refreshSoon();
}

/** One that is not among the recent ones is there a moment later. */
export function listed(id: string): Conversation | undefined {
  const found = conversations.value.find((each) => each.id === id);
  if (!found && daemon.value) listAll();
  return found;
}

export async function setPaused(value: boolean): Promise<void> {
  await api.put("pause", { paused: value });
  await refresh();
}

/** An empty name keeps the default, and counts as an answer. */
export async function rename(name: string): Promise<void> {
  await api.put("name", { name });
  await refresh();
}

/** Of a conversation. `given` is the name that the daemon has for a routine or a task. */
export function nameOf(conversation: string, given = ""): string {
  const id = whole(conversation), holder = holderOf(id);
  if (holder !== "conversation") return given || t().nav.unnamed[holder];
  if (isDevice(id)) return t().afar.caller(given);
  if (isClient(id)) return t().nav.client(given);
  if (id === MAIN) return t().nav.main;
  return listed(id)?.name ?? t().nav.side;
}

/** A path in the workspace reads better without the workspace in front. */
export function shortPath(path: string): string {
  const root = daemon.value?.workspace;
  return root && path.startsWith(root) && /^[\\/]./.test(path.slice(root.length))
    ? path.slice(root.length + 1)
    : path;
}
