// Reading aloud. One thing is heard at a time, and each part is fetched while the one before it plays.

import { signal } from "@preact/signals";
import { api, dataOf, explain, url } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { stored } from "../state/stored.ts";

interface Part {
  parts: number;
  media_type: string;
  data: string;
}

/** This browser's own choice: what suits the kitchen does not suit the office. */
export const aloud = stored("aloud", false);
/** The id of what is being read. */
export const reading = signal("");
export const failure = signal({ id: "", text: "" });

let player: HTMLAudioElement | undefined;
let turn = new AbortController();
let queue = Promise.resolve();

export function hush(): void {
  turn.abort();
  turn = new AbortController();
  queue = Promise.resolve();
  player?.pause();
  reading.value = "";
}

/** Safari lets an element play later only if it was touched during a tap. */
export function wake(): void {
  if (!reading.value) (player ??= new Audio()).load();
}

/** After whatever is being read. Without `text`, `id` is an event's, and the daemon looks its words up. */
export function read(id: string, text?: string): void {
  const { signal } = turn;
  const fetchPart = (part: number) =>
    api.post<Part>(text ? "voice/speech" : url`events/${id}/speech`, { text, part });
  queue = queue.then(async () => {
    if (signal.aborted) return;
    reading.value = id;
    failure.value = { id: "", text: "" };
    try {
      await playAll(fetchPart, signal);
    } catch (error) {
      if (!signal.aborted) failure.value = { id, text: explain(error) };
    }
    if (!signal.aborted) reading.value = "";
  });
}

export function toggle(id: string, text?: string): void {
  const stop = reading.value === id;
  hush();
  wake();
  if (!stop) read(id, text);
}

async function playAll(fetchPart: (part: number) => Promise<Part>, signal: AbortSignal): Promise<void> {
  let part: Part | undefined = await fetchPart(0);
  for (let next = 1; part && !signal.aborted; next++) {
    const coming: Promise<Part> | undefined = next < part.parts ? fetchPart(next) : undefined;
    coming?.catch(() => undefined); // it is told of when its turn comes
    await play(part, signal);
    part = await coming;
  }
}

function play(part: Part, signal: AbortSignal): Promise<unknown> {
  const audio = player ??= new Audio();
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(t().voice.unplayable));
    signal.addEventListener("abort", resolve, { once: true });
    Object.assign(audio, { src: dataOf(part), onended: resolve, onerror: fail });
    audio.play().catch(fail);
  });
}
