// A reply on its way: the approval, the wait and the receipt, as the journal has them.

import { useEffect, useLayoutEffect } from "preact/hooks";
import { ApprovalCard } from "../chat/ApprovalCard.tsx";
import { CallLine } from "../chat/CallLine.tsx";
import { type Call, type CallState, stateOf } from "../chat/calls.ts";
import { entriesOf } from "../chat/entries.ts";
import { Sending } from "../chat/Sending.tsx";
import { lookUp, t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { loadHistory, timelineOf } from "../state/timeline.ts";
import { shownInPlace } from "../state/today.ts";
import { Await, Busy, Sentence } from "../ui/Note.tsx";
import { useCatch } from "./parts.tsx";
import { w } from "./words.ts";

/** Nothing went out, so it is safe to send again. */
const UNSENT: CallState[] = ["failed", "denied", "skipped"];

interface Props {
  run: string;
  conversation: string;
  closed: boolean;
  onEdit(): void;
  onClose(): void;
}

export function Delivery({ run, conversation, closed, onEdit, onClose }: Props) {
  const words = w().reply, timeline = timelineOf(conversation);
  const history = useLoad(() => loadHistory(conversation));
  const call = entriesOf(timeline.events.value.filter((event) => event.run === run))
    .find((entry) => entry.call)?.call;
  const state = call ? stateOf(call) : "queued", outcome = lookUp(words.outcomes, state);
  const holder = useCatch<HTMLDivElement>(state, !call);

  useLayoutEffect(() => {
    const own = [run, call?.ref ?? ""];
    shownInPlace.value = [...shownInPlace.value, ...own];
    return () => void (shownInPlace.value = shownInPlace.value.filter((each) => !own.includes(each)));
  }, [run, call?.ref]);
  useEffect(() => {
    if (state === "waiting" || state === "running") holder.current!.scrollIntoView({ block: "nearest" });
  }, [state]);

  const counting = state === "running" && call?.action?.grace;
  return (
    <div class="delivery stack" role="group" aria-label={words.label} tabIndex={-1} ref={holder}>
      <Await of={history}>{() => call ? <Step call={call} /> : <Busy />}</Await>
      <p role="status" class={outcome ? "outcome" : "unseen"} data-state={state}>
        {counting ? t().sending.spoken(call.action!.summary, counting) : outcome}
        {closed && outcome && !UNSENT.includes(state) && w().space + words.closes}
      </p>
      {(state === "failed" || state === "unknown") && call?.receipt && (
        <p class="hint">
          <Sentence text={call.receipt.text} />
        </p>
      )}
      {(outcome || (history.value && !call)) && (
        <div class="actions">
          {UNSENT.includes(state) && (
            <button type="button" class="small" onClick={onEdit}>{words.edit}</button>
          )}
          <button type="button" class="quiet small" onClick={onClose}>
            {UNSENT.includes(state) ? words.discard : t().common.close}
          </button>
        </div>
      )}
    </div>
  );
}

function Step({ call }: { call: Call }) {
  if (call.approval && stateOf(call) === "waiting") {
    return <ApprovalCard key={call.approval.id} call={call} approval={call.approval} />;
  }
  if (call.action?.grace && stateOf(call) === "running") {
    return <Sending key={call.time} departure={{ ...call, action: call.action }} />;
  }
  return <CallLine call={call} />;
}
