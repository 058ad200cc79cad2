// A call on a sub-agent. Its receipt says only that it started, so its state comes from its own run.

import { useMemo } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { replayLink } from "../state/route.ts";
import { loadHistory, timelineOf } from "../state/timeline.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Exact } from "../ui/Exact.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Await } from "../ui/Note.tsx";
import { ApprovalCard } from "./ApprovalCard.tsx";
import { CallLine, STATE_ICONS } from "./CallLine.tsx";
import { type Call, stateOf } from "./calls.ts";
import { entriesOf, type Entry, standingOf } from "./entries.ts";
import { Reply } from "./Messages.tsx";
import { Notice } from "./Notice.tsx";
import { Unfinished } from "./Unfinished.tsx";
import { titleOf } from "./words.ts";

export function Delegation({ call, run }: { call: Call; run: string }) {
  const conversation = `${call.conversation}.${call.ref}`;
  const { events } = timelineOf(conversation);
  const history = useLoad(() => loadHistory(conversation));
  const entries = useMemo(() => entriesOf(events.value), [events.value]);
  const asking = entries.flatMap(({ call }) => call?.approval && stateOf(call) === "waiting" ? [call] : []);
  const { status } = standingOf(events.value);
  const over = status === "done" || status === "failed" || status === "stopped";
  const state = over ? status : asking.length ? "waiting" : "running";
  const summary = (
    <>
      <Icon name={!status ? "person" : state === "stopped" ? "stop" : STATE_ICONS[state]} />
      <span class="title">
        <Exact text={titleOf(call)} />
      </span>
      {status && <span class="state">{state === "waiting" ? t().call.states.waiting : t().runs[state]}</span>}
    </>
  );
  return (
    <>
      <Disclosure kind="call delegation" state={status && state} summary={summary}>
        <Await of={history}>{() => entries.map((entry) => <Step key={entry.key} entry={entry} />)}</Await>
        {!call.device && <a class="small" href={replayLink(run)}>{t().call.replay}</a>}
      </Disclosure>
      {asking.map((each) => <ApprovalCard key={each.approval!.id} call={each} approval={each.approval!} />)}
    </>
  );
}

function Step({ entry }: { entry: Entry }) {
  if (entry.call) return <CallLine call={entry.call} />;
  const { event } = entry;
  if (!event.data) return null;
  switch (event.type) {
    case "run.briefed":
      return <p class="verbatim muted">{t().call.title(t().agents.job, event.data.text)}</p>;
    case "model.replied":
      return <Reply {...event.data.message} speaker={t().agents.one} />;
    case "notice":
      return <Notice text={event.data.text} />;
    case "run.ended":
      return event.data.status === "done"
        ? null
        : <Unfinished status={event.data.status} reason={event.data.reason} />;
    default:
      return null;
  }
}
