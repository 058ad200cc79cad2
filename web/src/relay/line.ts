// One tab's line to one computer, as "Live letters" in docs/protocol.md has it.

import { Unreachable } from "../api/client.ts";
import { relayed, type Rights } from "../state/relayed.ts";
import { newKey } from "../state/stored.ts";
import { type Bytes, data, text } from "./bytes.ts";
import { listen, type Live, sendLive } from "./post.ts";
import { r } from "./words.ts";

interface Frame {
  id: number;
  method?: string;
  path?: string;
  status?: number;
  media?: string;
  data?: string;
  end?: boolean;
  cut?: boolean;
}

interface Heard {
  type: string;
  nonce?: string;
  line?: string;
  count: number;
  heard: number;
  frames: Frame[];
  may: Rights;
}

interface Listener {
  /** The first piece of an answer has its status and its media type. */
  piece(bytes: Bytes, frame: Frame): void;
  fail(error: Error): void;
}

const PIECE = 96_000, WINDOW = 400_000, ANSWERED_AFTER = 120_000;
const PATIENCE_MS = 12_000, PING_MS = 15_000, LONGEST_MS = 60_000, IDLE_MS = 30_000, LOOK_MS = 1000;

const weight = (frames: Frame[]) => frames.reduce((sum, frame) => sum + (frame.data?.length ?? 0), 0);

export class Line {
  readonly ready: Promise<void>;
  closed = false;

  #nonce = newKey();
  #id = "";
  #opening = Promise.withResolvers<void>();
  #calls = new Map<number, Listener>();
  #lastCall = 0;
  #queued: Frame[] = [];
  /** An upload's pieces, which let other requests pass. */
  #bulk: Frame[] = [];
  /** The letters that the computer has not confirmed. */
  #unheard: { count: number; bytes: number; time: number }[] = [];
  #sent = 0;
  #heard = 0;
  #unanswered = 0;
  #sending = false;
  #sentAt = Date.now();
  #heardAt = Date.now();
  #usedAt = Date.now();
  #timer = setInterval(() => this.#look(), LOOK_MS);
  #stopListening = listen((live) => this.#hear(live));

  constructor(readonly seat: string) {
    this.ready = this.#opening.promise;
    sendLive(seat, { type: "open", nonce: this.#nonce }).catch((error) => this.close(error));
  }

  /** Gives a way to give the call up. */
  call(method: string, path: string, body: Bytes, listener: Listener): () => void {
    if (this.closed) throw new Unreachable(r().noComputer);
    const id = ++this.#lastCall;
    this.#calls.set(id, listener);
    for (let start = 0; !start || start < body.length; start += PIECE) {
      const piece = text(body.subarray(start, start + PIECE)), end = start + PIECE >= body.length;
      (body.length > PIECE ? this.#bulk : this.#queued).push({
        id,
        ...(!start && { method, path }),
        data: piece,
        end,
      });
    }
    queueMicrotask(() => this.#send());
    return () => {
      if (!this.#calls.delete(id)) return;
      this.#queued.push({ id, cut: true });
      this.#send();
    };
  }

  close(cause?: unknown): void {
    if (this.closed) return;
    this.closed = true;
    clearInterval(this.#timer);
    this.#stopListening();
    const error = cause instanceof Unreachable ? cause : new Unreachable(r().noComputer);
    this.#opening.reject(error);
    for (const listener of this.#calls.values()) listener.fail(error);
    this.#calls.clear();
    if (this.#id) sendLive(this.seat, { type: "closed", line: this.#id }).catch(() => undefined);
  }

  #look(): void {
    const now = Date.now(), [oldest] = this.#unheard;
    const silent = now - Math.max(this.#heardAt, oldest?.time ?? 0) > PATIENCE_MS;
    if (this.#calls.size) this.#usedAt = now;
    if (((oldest || !this.#id) && silent) || now - (oldest?.time ?? now) > LONGEST_MS) this.close();
    else if (now - this.#usedAt > IDLE_MS) this.close();
    else if (now - this.#sentAt > PING_MS) this.#send(true);
  }

  async #send(evenIfEmpty = false): Promise<void> {
    if (this.#sending || this.closed) return;
    const frames: Frame[] = [], room = WINDOW - this.#unheard.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const queue of [this.#queued, this.#bulk]) {
      while (queue.length && weight(frames) < Math.min(room, PIECE)) frames.push(queue.shift()!);
    }
    if (!frames.length && !evenIfEmpty && this.#unanswered < ANSWERED_AFTER) return;
    const letter = { type: "frames", line: this.#id, count: ++this.#sent, heard: this.#heard, frames };
    const record = { count: letter.count, bytes: weight(frames), time: Infinity };
    this.#unheard.push(record);
    [this.#sending, this.#unanswered] = [true, 0];
    await sendLive(this.seat, letter).catch((error) => this.close(error));
    this.#sentAt = record.time = Date.now(); // a slow upload is not the computer's silence
    this.#sending = false;
    this.#send();
  }

  #hear({ from, body }: Live): void {
    const letter = body as Heard;
    if (from !== this.seat) return;
    if (letter.type === "ready" && letter.nonce === this.#nonce && !this.#id) {
      [this.#id, this.#heardAt] = [letter.line!, Date.now()];
      allow(letter.may);
      this.#opening.resolve();
    }
    if (!this.#id || letter.line !== this.#id) return;
    if (letter.type === "closed") this.close();
    if (letter.type !== "frames" || letter.count <= this.#heard) return;
    if (letter.count !== this.#heard + 1) return this.close();
    [this.#heard, this.#heardAt] = [letter.count, Date.now()];
    this.#unheard = this.#unheard.filter(({ count }) => count > letter.heard);
    this.#unanswered += weight(letter.frames);
    allow(letter.may);
    letter.frames.forEach((frame) => this.#answer(frame));
    this.#send();
  }

  #answer(frame: Frame): void {
    const listener = this.#calls.get(frame.id);
    if (frame.end || frame.cut) {
      this.#calls.delete(frame.id);
      this.#bulk = this.#bulk.filter(({ id }) => id !== frame.id); // the rest of a refused upload
    }
    if (frame.cut) listener?.fail(new Unreachable(r().noComputer));
    else listener?.piece(data(frame.data ?? ""), frame);
  }
}

function allow(may: Rights): void {
  if (may.approve !== relayed.value?.approve || may.warnings !== relayed.value.warnings) relayed.value = may;
}
