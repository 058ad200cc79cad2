// The phone's letters. Its tabs share one seat, so one of them fetches for all and passes on what is live.

import { signal } from "@preact/signals";
import { Unreachable } from "../api/client.ts";
import { ask, isUnknown } from "./asking.ts";
import { changeHome, type Home, home, readHome } from "./home.ts";
import { boxOf } from "./keys.ts";
import { answerersOf, completed, type Computer, computersOf, type Entry, merged } from "./roster.ts";
import { seal, unseal } from "./sealing.ts";
import { r } from "./words.ts";

interface Letter {
  id: number;
  from: string;
  number: number;
  body: string;
}

interface Body {
  type: string;
  members?: Entry[];
  asks?: boolean;
}

export interface Live {
  from: string;
  body: Body;
}

const WAIT_SECONDS = 25, PAUSE_MS = 1000;
const LISTENER = "gillie.listener";

/** The relay no longer knows this phone, or a computer says that it is revoked. Then it erases itself. */
export const removed = signal(false);

const tabs = new BroadcastChannel("gillie.live");
const readers = new Set<(live: Live) => void>();
let listening: AbortController | undefined;

const pass = (live: Live) => readers.forEach((read) => read(live));
tabs.onmessage = ({ data }) => pass(data);

export async function relay<Answer>(what: string, fields?: object, stop?: AbortSignal): Promise<Answer> {
  const kept = home.value;
  if (!kept) throw new Unreachable(r().notPaired);
  try {
    return await ask(kept.seat, kept.keys.signer, what, fields, stop);
  } catch (error) {
    if (isUnknown(error)) removed.value = true;
    throw error;
  }
}

/** The roster is read anew, since another tab may have learned of a revocation or a new key. */
async function send(to: string, number: number, body: object): Promise<string> {
  const kept = await readHome(), computer = kept && computersOf(kept.roster).find(({ seat }) => seat === to);
  if (!computer) return "gone";
  const sealed = await seal(kept.keys.signer, computer.box, { from: kept.seat, to, number }, body);
  return (await relay<{ results: string[] }>("send", { letters: [{ to, number, body: sealed }] }))
    .results[0]!;
}

export async function sendLive(to: string, body: object): Promise<void> {
  const result = await send(to, 0, body);
  if (result !== "ok") throw new Unreachable(result === "full" ? r().full : r().noComputer);
}

export function queue(kept: Home, to: string, body: object): void {
  kept.sent[to] = (kept.sent[to] ?? 0) + 1;
  kept.waiting.push({ to, number: kept.sent[to], body });
}

/** All that a computer needs to know of this phone. */
function greet(kept: Home, to: string, asks: boolean): void {
  queue(kept, to, { type: "hello", members: [kept.roster[kept.seat]!.entry], asks });
  if (kept.push !== undefined) queue(kept, to, { type: "push", subscription: kept.push });
}

export function greetNewcomers(kept: Home): void {
  for (const { seat } of computersOf(kept.roster)) if (!kept.sent[seat]) greet(kept, seat, true);
}

/** Hands the stored letters over, in order. One that is sent twice is known by its number. */
export async function deliver(): Promise<void> {
  await navigator.locks.request("gillie.sender", async () => {
    const full = new Set<string>();
    for (const { to, number, body } of (await readHome())?.waiting ?? []) {
      if (full.has(to) || await send(to, number, body) === "full") full.add(to);
      else {
        await changeHome((kept) =>
          kept.waiting = kept.waiting.filter((each) => each.to !== to || each.number !== number)
        );
      }
    }
  });
}

/**
 * Has live letters fetched until `stop` is called. The newest listener takes the work over, since a tab
 * in the background may be frozen, and the others wait their turn.
 */
export function listen(read: (live: Live) => void): () => void {
  readers.add(read);
  listening?.abort();
  listening = new AbortController();
  lead(listening.signal);
  return () => readers.delete(read) && !readers.size && listening?.abort();
}

async function lead(stop: AbortSignal): Promise<void> {
  for (let steal = true; !stop.aborted && !removed.value; steal = false) {
    const turn = new AbortController(), over = AbortSignal.any([stop, turn.signal]);
    await navigator.locks.request(LISTENER, steal ? { steal } : { signal: stop }, () => fetchLetters(over))
      .catch(() => undefined);
    turn.abort();
  }
}

async function fetchLetters(stop: AbortSignal): Promise<void> {
  let done: number[] = [];
  while (!stop.aborted && !removed.value) {
    try {
      const { letters } = await relay<{ letters: Letter[] }>("receive", { done, wait: WAIT_SECONDS }, stop);
      done = [];
      for (const letter of letters) {
        await take(letter);
        done.push(letter.id);
      }
    } catch {
      if (!stop.aborted) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  }
}

async function take(letter: Letter): Promise<void> {
  const kept = await readHome(), { from, number } = letter;
  const body = kept && await opened(kept, letter).catch(() => undefined);
  if (!body) return;
  if (!number) {
    tabs.postMessage({ from, body });
    return pass({ from, body });
  }
  await changeHome(async (kept) => {
    const last = kept.heard[from] ?? 0;
    if (number <= last) return;
    kept.heard[from] = number;
    if (body.type === "hello") kept.roster = await merged(kept.roster, body.members ?? []);
    const gap = number > last + 1;
    if (kept.sent[from] && (gap || body.asks)) greet(kept, from, gap);
    greetNewcomers(kept);
    if (kept.roster[kept.seat]!.entry.revoked) removed.value = true;
  });
  deliver().catch(() => undefined); // the next connection tries again
}

/** Only a computer's letters count. A new one's first brings the card that proves it. */
async function opened(kept: Home, { from, number, body: sealed }: Letter): Promise<Body | undefined> {
  const known = kept.roster[from];
  if (known?.entry.kind !== "computer" || known.entry.revoked) return undefined;
  const { body, check } = await unseal<Body>(await boxOf(kept.keys), { from, to: kept.seat, number }, sealed);
  const own = body.members?.find(({ seat }) => seat === from);
  await check((own ? await completed(known, own) : known).key!);
  return body;
}

export async function onlineComputers(): Promise<Computer[]> {
  const { seats } = await relay<{ seats: { seat: string; online: boolean }[] }>("seats");
  const known = answerersOf((await readHome())?.roster ?? {});
  return known.filter(({ seat }) => seats.some((each) => each.seat === seat && each.online));
}
