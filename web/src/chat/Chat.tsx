import { useEffect, useMemo, useState } from "preact/hooks";
import type { JournalEvent } from "../api/events.ts";
import { t } from "../i18n/index.ts";
import { offline } from "../state/connection.ts";
import { agentName, approvals, asksAcross, paused } from "../state/daemon.ts";
import { nameOfSeat } from "../state/devices.ts";
import { attach } from "../state/drafts.ts";
import { useLoad } from "../state/hooks.ts";
import { whole } from "../state/ids.ts";
import { readNews, unread } from "../state/news.ts";
import { outgoing } from "../state/outbox.ts";
import { loadHistory, timelineOf } from "../state/timeline.ts";
import { Icon } from "../ui/Icon.tsx";
import { Await } from "../ui/Note.tsx";
import { ReadsAloud } from "../voice/Listen.tsx";
import { Afar } from "./Afar.tsx";
import { Announcer } from "./Announcer.tsx";
import { Composer } from "./Composer.tsx";
import { Earlier } from "./Earlier.tsx";
import { ownStanding, type Standing } from "./entries.ts";
import { LiveReply, OwnerMessage } from "./Messages.tsx";
import { useFollowing } from "./scroll.ts";
import { Transcript } from "./Transcript.tsx";
import { Unfinished } from "./Unfinished.tsx";
import { Welcome } from "./Welcome.tsx";

export function Chat({ conversation }: { conversation: string }) {
  const timeline = timelineOf(conversation);
  const events = timeline.events.value;
  const history = useLoad(() => loadHistory(conversation));
  const standing = useMemo(() => ownStanding(events), [events]);
  const view = useFollowing();
  const [dropping, setDropping] = useState(false);

  const pending = unrecorded(conversation, events);
  useEffect(() => void (pending.length && view.toEnd()), [pending.at(-1)?.key]);
  useEffect(() => readNews(conversation), [unread.value]);
  const blank = !pending.length && !timeline.more.value && !asksAcross(conversation).length &&
    !events.some(({ type }) => type === "told" || type === "run.started");

  function onDrop(event: DragEvent) {
    setDropping(false);
    attach(conversation, [...event.dataTransfer?.files ?? []]);
  }

  const { status, asked, inBackground } = standing;
  const stoppable = status === "running" || status === "waiting";
  const words = t().composer;
  return (
    <div
      class="chat"
      data-drop={dropping ? words.drop : undefined}
      onDragOver={(event) => setDropping(!!event.dataTransfer?.types.includes("Files"))}
      onDragLeave={(event) => event.currentTarget.contains(event.relatedTarget as Node) || setDropping(false)}
      onDrop={onDrop}
    >
      <div class="scroller" ref={view.scroller} tabIndex={0} onScroll={view.onScroll} onClick={view.onClick}>
        <section class="transcript" aria-label={t().chat.transcript}>
          <Earlier conversation={conversation} />
          <Await of={history}>
            {() => (
              <>
                {blank && <Welcome conversation={conversation} />}
                <Transcript conversation={conversation} events={events} ended={standing.ended} />
              </>
            )}
          </Await>
          <Afar conversation={conversation} events={events} stoppable={!stoppable} />
          <Progress conversation={conversation} standing={standing} />
          {pending.map(({ key, text, attachments }) => (
            <OwnerMessage
              key={key}
              text={text}
              files={attachments.map((file) => file.name)}
              pending={offline.value ? words.queued : words.sending}
            />
          ))}
        </section>
      </div>
      {view.away && (
        <div class="to-end">
          <button type="button" class="round" aria-label={t().chat.toEnd} onClick={view.toEnd}>
            <Icon name="down" />
          </button>
        </div>
      )}
      <Composer
        conversation={conversation}
        placeholder={status === "running" && !inBackground
          ? words.steer
          : asked
          ? words.answer
          : words.placeholder(agentName.value)}
        stoppable={stoppable}
      />
      {history.value && <ReadsAloud events={events} />}
      {history.value && (
        <Announcer events={events} asks={[...partsAsking(conversation), ...asksAcross(conversation)]} />
      )}
    </div>
  );
}

const partsAsking = (conversation: string) =>
  approvals.value.filter((each) =>
    each.post === "agent" && !each.device && whole(each.conversation) === conversation
  );

function unrecorded(conversation: string, events: JournalEvent[]) {
  return outgoing(conversation)
    .filter(({ key }) => !events.some((event) => event.type === "owner.message" && event.data?.key === key));
}

/** On its own, so that a token redraws this and not the whole conversation. */
function Progress({ conversation, standing }: { conversation: string; standing: Standing }) {
  const { run, status, inBackground, delegating, awaited } = standing;
  const { live, fault } = timelineOf(conversation);
  if (fault.value) return <Unfinished status="failed" reason={fault.value} retryIn={conversation} />;
  if (status !== "running" && status !== "stopping") return null;
  if (paused.value && !live.value.text) return <p class="divider">{t().chat.held(agentName.value)}</p>;
  if (delegating && partsAsking(conversation).length) return null;
  if (status === "running" && asksAcross(conversation).some((each) => each.shown_in?.run === run)) {
    return null;
  }
  const here = inBackground ? t().chat.inBackground : delegating ? t().agents.awaited : t().chat.working;
  const doing = awaited ? t().afar.awaited(nameOfSeat(awaited)) : here;
  const working = offline.value ? "" : doing;
  return <LiveReply live={live.value} idle={status === "stopping" ? t().chat.stopping : working} />;
}
