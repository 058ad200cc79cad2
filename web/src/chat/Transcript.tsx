import { Fragment } from "preact";
import { useMemo } from "preact/hooks";
import type { JournalEvent } from "../api/events.ts";
import { Card } from "../cards/Card.tsx";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { deviceName, onDevice } from "../state/devices.ts";
import { send } from "../state/outbox.ts";
import { erasures, timelineOf } from "../state/timeline.ts";
import { changesByRun } from "../undo/history.ts";
import { Undo } from "../undo/Undo.tsx";
import { Listen } from "../voice/Listen.tsx";
import { ApprovalCard } from "./ApprovalCard.tsx";
import { CallLine } from "./CallLine.tsx";
import { type Call, stateOf } from "./calls.ts";
import { Delegation } from "./Delegation.tsx";
import { HandOver } from "./HandOver.tsx";
import { fileName, OwnerMessage, QuestionCard, Reply } from "./Messages.tsx";
import { entriesOf, type Entry, isWordless, withoutRepeats } from "./entries.ts";
import { Notice } from "./Notice.tsx";
import { Surfaced } from "./Recollections.tsx";
import { Sending } from "./Sending.tsx";
import { Told } from "./Told.tsx";
import { Unfinished } from "./Unfinished.tsx";

// As in src/gillie/hands/watching.py.
const HANDED_BACK = "I have handed back. Go on.";
const A_WHILE_MS = 30 * 60_000;

interface Props {
  conversation: string;
  events: JournalEvent[];
  /** The end of the last run, which may be tried again. */
  ended?: JournalEvent;
}

export function Transcript({ conversation, events, ended }: Props) {
  const entries = useMemo(() => entriesOf(withoutRepeats(events)), [events]);
  const changed = useMemo(() => changesByRun(events), [events]);
  const lastMessage = entries.findLastIndex((entry) => !entry.call && entry.event.type === "owner.message");
  const { lastTold } = timelineOf(conversation);
  let lastTime = 0, lastDevice = "";

  /** Above each message that was written elsewhere, and wherever runs of two devices take turns. */
  function whence(entry: Entry) {
    if (!entry.call && !isShown(entry.event)) return null;
    const { device } = entry.call ?? entry.event,
      written = !entry.call && entry.event.type === "owner.message";
    const marked = written ? !!device : device !== lastDevice;
    lastDevice = device;
    return marked && (
      <p class={written ? "whence written" : "whence"}>
        {onDevice(device)}
      </p>
    );
  }

  /** A message that comes after a pause gets its time above it. */
  function stamp(event: JournalEvent) {
    if (event.type !== "owner.message" || !event.data) return null;
    const gap = Date.parse(event.time) - lastTime;
    lastTime = Date.parse(event.time);
    return gap > A_WHILE_MS && (
      <p class="divider">
        <time dateTime={event.time}>{moment(event.time)}</time>
      </p>
    );
  }

  function undoAfter({ type, run }: JournalEvent) {
    const changes = type === "run.ended" && changed.get(run);
    return changes && <Undo key={erasures.value} run={run} changes={changes} />;
  }

  function showCall(call: Call, unanswered: boolean) {
    const question = call.receipt?.question, card = call.receipt?.card;
    if (question && (card?.kind === "hand-over" || (call.device && /hand_over/.test(call.tool)))) {
      return (
        <QuestionCard question={{ ...question, choices: [] }}>
          {unanswered && !call.runEnded && card?.kind === "hand-over" && <HandOver hand={card.hand} />}
        </QuestionCard>
      );
    }
    if (question) {
      const answer = (text: string) => send(conversation, { text, attachments: [] });
      return (
        <QuestionCard question={question} onAnswer={unanswered && !call.runEnded ? answer : undefined}>
          {call.receiptId && <Listen id={call.receiptId} />}
        </QuestionCard>
      );
    }
    if (call.approval && stateOf(call) === "waiting") {
      return <ApprovalCard key={call.approval.id} call={call} approval={call.approval} />;
    }
    if (call.action?.grace && stateOf(call) === "running") {
      return <Sending key={call.time} departure={{ ...call, action: call.action }} />;
    }
    if (call.receipt?.wait?.run) return <Delegation call={call} run={call.receipt.wait.run} />;
    return (
      <>
        <CallLine call={call} />
        {card && card.kind !== "hand-over" && <Card card={card} />}
      </>
    );
  }

  return (
    <>
      {entries.map((entry, index) => (
        <Fragment key={entry.key}>
          {!entry.call && stamp(entry.event)}
          {whence(entry)}
          {entry.call
            ? showCall(entry.call, index > lastMessage)
            : entry.event.type === "told" && entry.event.data
            ? (
              <Told
                {...entry.event.data}
                time={entry.event.time}
                latest={lastTold.value.get(entry.event.data.about) === entry.event.id}
              />
            )
            : showEvent(entry.event, entry.event === ended)}
          {!entry.call && undoAfter(entry.event)}
        </Fragment>
      ))}
    </>
  );
}

function isShown(event: JournalEvent): boolean {
  if (!event.data) return false; // a line that stands for withheld words names the device itself
  if (event.type === "model.replied") return !!event.data.message.text.trim();
  if (event.type === "run.ended") return event.data.status !== "done";
  return event.type === "owner.message" || event.type === "notice" || event.type === "told";
}

function showEvent(event: JournalEvent, latest: boolean) {
  if (!event.data) {
    if (!isWordless(event)) return null;
    return event.withheld
      ? <p class="divider withheld">{t().afar.withheld(deviceName(event.device))}</p>
      : <p class="divider erased">{t().chat.erased}</p>;
  }
  switch (event.type) {
    case "owner.message":
      return (
        <OwnerMessage
          text={event.data.text === HANDED_BACK ? t().call.handedBack : event.data.text}
          files={event.data.attachments.map(fileName)}
          by={event.data.by}
          quoted={event.data.quoted}
        />
      );
    case "model.replied":
      return <Reply {...event.data.message} event={event.id} />;
    case "notice":
      return <Notice text={event.data.text} />;
    case "context.recalled":
      return <Surfaced recalled={event.data} />;
    case "context.summarised":
      return <p class="divider">{t().chat.summarised}</p>;
    case "run.ended": {
      const { status, reason, retry } = event.data;
      const retryIn = latest && retry ? event.conversation : undefined;
      return status !== "done" && (
        <Unfinished
          status={status}
          reason={reason}
          run={event.device ? undefined : event.run}
          retryIn={retryIn}
        />
      );
    }
    default:
      return null;
  }
}
