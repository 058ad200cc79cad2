// Gathers what the journal says of each tool call.

import type {
  Action,
  Arguments,
  Contact,
  Effect,
  JournalEvent,
  Outcome,
  Payloads,
  Verdict,
} from "../api/events.ts";

export interface Call {
  ref: string;
  tool: string;
  arguments: Arguments;
  conversation: string;
  run: string;
  time: string;
  action?: Action;
  verdict?: Verdict;
  approval?: Payloads["approval.asked"];
  answer?: Payloads["approval.settled"];
  receipt?: Payloads["call.receipt"];
  receiptId?: string;
  /** What it came to while it ran, and stopped short of. */
  held: Effect[];
  contacts: Contact[];
  changes: Payloads["call.changed"][];
  detached: boolean;
  started: boolean;
  runEnded: boolean;
  /** The other device whose run made it. Only its name and its receipt's sentence are known then. */
  device: string;
  /** Of the device that it was sent to. */
  seat?: string;
  heard?: Payloads["call.heard"]["state"];
}

export type CallState =
  | Outcome
  | "queued"
  | "waiting"
  | "running"
  | "background"
  | "held"
  | "again"
  | "asked"
  | "rehearsed"
  | "withheld"
  | "skipped";

/** Only a receipt says how a call came out. What the model says of it counts for nothing. */
export function stateOf(call: Call): CallState {
  if (call.receipt?.question) return "asked";
  if (call.receipt?.rehearsed) return "rehearsed";
  if (call.receipt) return call.receipt.outcome;
  if (call.device && call.runEnded) return "withheld"; // every call has a receipt by then
  if (call.runEnded) return call.started ? "unknown" : "skipped";
  if (call.approval && !call.answer) return "waiting";
  if (call.heard === "waiting") return "waiting";
  if (call.device) return "running";
  if (!call.started) return call.held.length ? "held" : "queued";
  if (call.detached) return "background";
  return call.held.length ? "again" : "running";
}

export function newCall(ref: string, where: Pick<Call, "conversation" | "run" | "time" | "device">): Call {
  const { conversation, run, time, device } = where;
  return {
    ref,
    tool: "",
    arguments: {},
    conversation,
    run,
    time,
    device,
    held: [],
    contacts: [],
    changes: [],
    detached: false,
    started: false,
    runEnded: false,
  };
}

export class Calls {
  private readonly byRef = new Map<string, Call>();

  /** Take in one event, and give the calls that it is the first to mention. */
  read(event: JournalEvent): Call[] {
    const fresh: Call[] = [];
    const note = (ref: string, facts: Partial<Call> = {}) => {
      let call = this.byRef.get(ref);
      if (!call) {
        call = newCall(ref, event);
        this.byRef.set(ref, call);
        fresh.push(call);
      }
      return Object.assign(call, facts);
    };
    const judged = ({ action, verdict }: { action: Action; verdict: Verdict }) => (
      { action, verdict, tool: action.tool, arguments: action.arguments }
    );
    if (!event.data) return fresh;
    switch (event.type) {
      case "model.replied":
        for (const call of event.data.message.calls) {
          note(call.ref, { tool: call.name, arguments: call.arguments });
        }
        break;
      case "approval.asked":
        note(event.data.call, { ...judged(event.data), approval: event.data, answer: undefined });
        break;
      case "approval.settled":
        for (const call of this.byRef.values()) {
          if (call.approval?.id === event.data.id) call.answer = event.data;
        }
        break;
      case "call.intent":
        note(event.data.call, { ...judged(event.data), started: true, time: event.time });
        break;
      case "call.detached": // it holds no words, and so outlives a call that is erased
        if (this.byRef.has(event.data.call)) note(event.data.call, { detached: true });
        break;
      case "call.sent":
        if (this.byRef.has(event.data.call)) note(event.data.call, { seat: event.data.seat });
        break;
      case "call.heard":
        if (this.byRef.has(event.data.call)) note(event.data.call, { heard: event.data.state });
        break;
      case "call.held": {
        const call = note(event.data.call, { started: false });
        call.held.push(event.data.effect);
        call.contacts.push(...event.data.contacts);
        break;
      }
      case "call.changed":
        note(event.data.call).changes.push(event.data);
        break;
      case "call.receipt": {
        const { call, tool, verdict, contacts } = event.data;
        note(call, { tool, receipt: event.data, receiptId: event.id, ...(verdict && { verdict }) }).contacts
          .push(...contacts);
        break;
      }
      case "run.ended":
        for (const call of this.byRef.values()) if (call.run === event.run) call.runEnded = true;
    }
    return fresh;
  }
}
