// A message stays here until the daemon has it on disk. Its key makes sending it again harmless.

import { signal } from "@preact/signals";
import { api, carrier, explain, Refused, request, Unreachable, url } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { dropBlob, readBlob } from "./blobs.ts";
import { type Attachment, type Draft, refusalOf, restore } from "./drafts.ts";
import { newKey, stored } from "./stored.ts";

interface Outgoing extends Draft {
  key: string;
  conversation: string;
  /** The computer that it was first given to. Only that one knows its key and its files. */
  via?: string;
}

class Moved extends Error {}

const RETRY_MS = 3000;

const outbox = stored<Outgoing[]>("outbox", []);
/** Acknowledged, and still shown from here for the moment until the stream brings its event. */
const latest = signal<Outgoing | undefined>(undefined);
let flushing = false;
let retry: ReturnType<typeof setTimeout> | undefined;

export function outgoing(conversation: string): Outgoing[] {
  return [...(latest.value ? [latest.value] : []), ...outbox.value]
    .filter((message) => message.conversation === conversation);
}

/** Once its event is erased, nothing else would tell that the last message has arrived. */
export function dropAcknowledged(): void {
  latest.value = undefined;
}

export function send(conversation: string, draft: Draft): void {
  refusalOf(conversation).value = "";
  outbox.value = [...outbox.value, { ...draft, conversation, key: newKey() }];
  flush();
}

/** Take a message out, and say whether it was still there: another tab may have dealt with it. */
function remove(key: string): Outgoing | undefined {
  const message = outbox.value.find((other) => other.key === key);
  outbox.value = outbox.value.filter((other) => other !== message);
  return message;
}

export async function flush(): Promise<void> {
  if (flushing) return;
  flushing = true;
  clearTimeout(retry);
  while (outbox.value[0] && await settle(outbox.value[0]));
  flushing = false;
}

/** False where the message has to wait, and so have those behind it. */
async function settle(message: Outgoing): Promise<boolean> {
  try {
    await pin(message);
    const attachments = [];
    for (const file of message.attachments) attachments.push(file.path ?? await upload(file));
    const body = { text: message.text, attachments, key: message.key };
    await api.post(url`conversations/${message.conversation}/messages`, body);
    latest.value = remove(message.key);
    for (const { id } of message.attachments) dropBlob(id);
  } catch (error) {
    if (error instanceof Refused && error.status === 401) return false;
    if (error instanceof Unreachable) {
      retry = setTimeout(flush, RETRY_MS);
      return false;
    }
    const refused = remove(message.key);
    if (!refused) return true;
    const attachments = refused.attachments.map((file) =>
      error instanceof Moved ? { ...file, path: undefined } : file
    );
    restore(refused.conversation, { ...refused, attachments }, explain(error));
  }
  return true;
}

/** Whether it arrived at a computer that is away now is unknown, and so is put to the owner. */
async function pin({ key, via: before }: Outgoing): Promise<void> {
  const via = await carrier.computer();
  if (before && before !== via) throw new Moved(t().connection.moved);
  if (via) outbox.value = outbox.value.map((each) => each.key === key ? { ...each, via } : each);
}

async function upload(file: Attachment): Promise<string> {
  const body = await readBlob(file.id);
  if (!body) throw new Error(t().composer.unreadable(file.name));
  const { path } = await request<{ path: string }>(url`attachments?name=${file.name}`, {
    method: "POST",
    body,
  });
  outbox.value = outbox.value.map((message) => ({
    ...message,
    attachments: message.attachments.map((other) => other.id === file.id ? { ...other, path } : other),
  }));
  return path;
}
