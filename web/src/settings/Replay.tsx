import type { ComponentChildren } from "preact";
import { api, url } from "../api/client.ts";
import type { EventOf, JournalEvent, Payloads } from "../api/events.ts";
import type { Run } from "../api/types.ts";
import { CallLine } from "../chat/CallLine.tsx";
import { entriesOf, isWordless } from "../chat/entries.ts";
import { fileName, Reply } from "../chat/Messages.tsx";
import { Citations } from "../chat/Recollections.tsx";
import { ChangedFiles, Holds } from "../chat/Traces.tsx";
import { isGesture, runnerOf, toolName } from "../chat/words.ts";
import { count, dollars, duration, exactClock, moment } from "../i18n/format.ts";
import { lookUp, t } from "../i18n/index.ts";
import { conversations } from "../state/daemon.ts";
import { deviceName, nameOfSeat } from "../state/devices.ts";
import { useLoad } from "../state/hooks.ts";
import { relayed } from "../state/relayed.ts";
import { isClient, isDevice } from "../state/ids.ts";
import { homeLink } from "../state/route.ts";
import { erasures } from "../state/timeline.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Block } from "../ui/Exact.tsx";
import { Fact } from "../ui/Fields.tsx";
import { Await, Note, Problem, Sentence } from "../ui/Note.tsx";
import { changesByRun } from "../undo/history.ts";
import { Tally } from "../undo/Outcomes.tsx";
import { Undo } from "../undo/Undo.tsx";
import { h } from "./browser/words.ts";
import { PromptView } from "./PromptView.tsx";
import { requestOf } from "./requests.ts";
import { SaveAsTask } from "./SaveAsTask.tsx";
import { s } from "./screen/words.ts";
import { st } from "./words.ts";

export function Replay({ id }: { id: string }) {
  const words = st().replay;
  const loaded = useLoad(
    () => api.get<Run & { events: JournalEvent[]; steps: number; takeovers: number }>(url`runs/${id}`),
    [
      conversations.value,
    ],
  );
  return (
    <Await of={loaded}>
      {(run) => (
        <>
          <div>
            <h2 class="request">{requestOf(run)}</h2>
            <p class="hint">
              {moment(run.started)} · <a href={homeLink(run.conversation)}>{runnerOf(run)}</a>
            </p>
          </div>
          {run.device && <Note text={t().afar.outline(deviceName(run.device))} />}
          <dl class="card totals">
            <Fact name={words.status}>
              <span class="badge" data-state={run.status}>{t().runs[run.status]}</span>
            </Fact>
            <Fact name={words.took}>{duration(run.seconds ?? 0)}</Fact>
            {!run.device && <Fact name={words.tokens}>{count(run.tokens)}</Fact>}
            {!run.device && (
              <Fact name={words.cost}>{run.cost === null ? words.noPrice : dollars(run.cost)}</Fact>
            )}
            {run.steps > 0 && <Fact name={h().replay.steps}>{count(run.steps)}</Fact>}
            {(run.takeovers > 0 || usedHands(run.events)) && (
              <Fact name={h().replay.takeovers}>{count(run.takeovers)}</Fact>
            )}
          </dl>
          <RunUndo run={run} events={run.events} />
          <ol class="steps plain">
            {entriesOf(run.events.filter((event) => event.type !== "run.undone" || event.run === id)).map((
              entry,
            ) =>
              entry.call
                ? (
                  <Step key={entry.key} title={words.call} time={entry.call.time}>
                    <CallLine call={entry.call} inReplay />
                  </Step>
                )
                : <EventStep key={entry.key} event={entry.event} />
            )}
          </ol>
          {isOver(run) && !run.device && run.events.some(({ type }) => type === "owner.message") && (
            !relayed.value && <SaveAsTask run={run.id} />
          )}
        </>
      )}
    </Await>
  );
}

const isOver = ({ status }: Run) => status !== "running" && status !== "waiting";
const usedHands = (events: JournalEvent[]) =>
  events.some((event) =>
    event.type === "call.receipt" && (event.data?.picture || event.data?.tool.startsWith("use_"))
  );

function RunUndo({ run, events }: { run: Run; events: JournalEvent[] }) {
  const changes = run.undo !== "none" && changesByRun(events).get(run.id);
  return changes ? <Undo key={erasures.value} run={run.id} changes={changes} /> : null;
}

function Step(
  { title, time, kind, children }: {
    title: string;
    time: string;
    kind?: string;
    children?: ComponentChildren;
  },
) {
  return (
    <li class={kind}>
      <h3>
        {title} <time dateTime={time}>{exactClock(time)}</time>
      </h3>
      {children}
    </li>
  );
}

function EventStep({ event }: { event: JournalEvent }) {
  const words = st().replay;
  const step = (title: string, body?: ComponentChildren) => (
    <Step title={title} time={event.time}>{body}</Step>
  );
  if (!event.data) {
    if (!isWordless(event)) return null;
    return event.withheld
      ? step(t().afar.withheld(deviceName(event.device)))
      : <Step kind="erased" title={t().chat.erased} time={event.time} />;
  }
  switch (event.type) {
    case "owner.message":
      return step(
        words.owner,
        <p class="verbatim">{[event.data.text, ...event.data.attachments.map(fileName)].join("\n").trim()}
        </p>,
      );
    case "run.briefed":
      return step(
        words.briefed,
        <>
          <p class="verbatim">{event.data.text}</p>
          {event.data.note && (
            <Disclosure summary={words.briefing}>
              <Block text={event.data.note} />
            </Disclosure>
          )}
        </>,
      );
    case "run.woken":
      return step(event.data.part ? words.reported : words.woken, <Block text={event.data.text} />);
    case "model.replied":
      if (event.data.direct && isDevice(event.conversation)) return step(words.byDevice);
      if (event.data.direct) return step(isClient(event.conversation) ? words.byClient : words.direct);
      return step(words.model, <Turn event={event} reply={event.data} />);
    case "model.called": {
      // A chat's or an operator's request that succeeded is told by its reply.
      const { role, model, error } = event.data;
      if ((role === "chat" || role === "screen") && !error) return null;
      const title = error ? words.failedRequest : lookUp(st().models.role, role) ?? role;
      return step(
        title,
        <>
          <Bill {...event.data} model={model} />
          <Problem text={error} />
        </>,
      );
    }
    case "notice":
      return step(
        words.notice,
        <p>
          <Sentence text={event.data.text} />
        </p>,
      );
    case "context.summarised":
      return step(t().chat.summarised, <Block text={event.data.text} />);
    case "context.recalled":
      return step(t().memory.surfaced(event.data.facts.length), <Citations text={event.data.text} />);
    case "context.caught_up":
      return step(words.caughtUp, <Block text={event.data.text} />);
    case "call.sent":
      return step(words.sent(nameOfSeat(event.data.seat)));
    case "call.heard":
      return step(words.heard[event.data.state]);
    case "context.cleared":
      return step(words.cleared);
    case "call.detached":
      return step(words.detached);
    case "hand.given":
      return step(event.data.taken ? h().replay.taken : h().replay.handedBack);
    case "call.held":
      return step(words.stoppedShort, <Holds effects={[event.data.effect]} />);
    case "call.changed":
      return step(words.changed(event.data.count), <ChangedFiles changes={[event.data]} />);
    case "run.undone":
      return step(words.undone, <Tally undone={event.data} />);
    case "run.ended":
      return step(
        t().runs[event.data.status],
        event.data.reason && (
          <p>
            <Sentence text={event.data.reason} />
          </p>
        ),
      );
    default:
      return null;
  }
}

function Bill(
  { model, usage, cost, seconds }: Pick<Payloads["model.called"], "model" | "usage" | "cost" | "seconds">,
) {
  const words = st().replay;
  const facts = [
    model,
    duration(seconds),
    usage.input &&
    words.usage(count(usage.input), count(usage.output)) + (usage.estimated ? words.estimated : ""),
    usage.cached && words.cached(count(usage.cached)),
    cost !== null && dollars(cost),
  ];
  return <p class="hint">{facts.filter(Boolean).join(" · ")}</p>;
}

function Turn({ event, reply }: { event: EventOf<"model.replied">; reply: Payloads["model.replied"] }) {
  const words = st().replay;
  const calls = reply.message.calls.map((call) => toolName(call.name));
  const labels = event.labels.map((label) => words.labels[label]).join(t().common.and);
  return (
    <>
      <Bill {...reply} model={reply.message.model} />
      {!event.device && (
        <Disclosure summary={words.saw}>
          {labels && <p class="hint">{words.held(labels)}</p>}
          {reply.message.calls.some(({ name }) => isGesture(name))
            ? <p class="hint">{s().notKept}</p>
            : <PromptView key={erasures.value} event={event.id} />}
        </Disclosure>
      )}
      <Reply {...reply.message} />
      {calls.length > 0 && <p>{words.proposed(calls.join(t().common.comma))}</p>}
    </>
  );
}
