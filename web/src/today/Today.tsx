// The first page: what needs the owner, what is worth knowing, and the day beside them.

import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import { Events } from "../cards/Events.tsx";
import { moment, weekday } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import type { View } from "../shell/places.tsx";
import { daemon, mood } from "../state/daemon.ts";
import { useTask } from "../state/hooks.ts";
import { relayed } from "../state/relayed.ts";
import { link, sourceLink } from "../state/route.ts";
import { shownInPlace } from "../state/today.ts";
import { Elsewhere } from "../ui/Elsewhere.tsx";
import { Face } from "../ui/Face.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Await, Note, Problem, Sentence } from "../ui/Note.tsx";
import { Card } from "./Item.tsx";
import { Interests, Proposals } from "./Learning.tsx";
import { Ledger } from "./Ledger.tsx";
import { LeftOut } from "./LeftOut.tsx";
import { Part } from "./parts.tsx";
import { load, useBrief, useSteady } from "./store.ts";
import { Troubles } from "./Troubles.tsx";
import type { Brief } from "./types.ts";
import { said, w } from "./words.ts";

export function todayView(): View {
  return {
    title: t().places.today,
    showsSources: ["mail", "messages", "calendar", "feed"],
    answers: ({ run }) => shownInPlace.value.includes(run),
    content: <Today />,
  };
}

function Today() {
  const loaded = useBrief();
  return (
    <div class="scroller" tabIndex={0}>
      <div class="page today">
        {loaded.keptAt && <Note role="status" text={t().connection.kept(moment(loaded.keptAt))} />}
        <Await of={loaded}>
          {(brief) => brief.sources.length ? <Day brief={brief} /> : <Unconnected brief={brief} />}
        </Await>
      </div>
    </div>
  );
}

function Unconnected({ brief }: { brief: Brief }) {
  const words = w().start;
  return (
    <div class="start">
      <div class="welcome">
        <Face mood={mood.value} large />
        <h2>{words.title}</h2>
        <p class="muted">{words.about}</p>
        {relayed.value
          ? <Elsewhere what="page" />
          : <a class="forward" href={sourceLink()}>{words.connect}</a>}
        <p class="hint">
          <Sentence text={words.demo} />
        </p>
        {daemon.value!.model ? <a class="small" href={link("chat")}>{words.chat}</a> : <NoModel />}
      </div>
      <Proposals proposals={brief.proposals} />
      <Interests interests={brief.interests} />
    </div>
  );
}

function Day({ brief }: { brief: Brief }) {
  const words = w();
  const needs = useSteady(brief.items.filter((each) => each.kind));
  const knowing = useSteady(brief.items.filter((each) => !each.kind));
  const has = (...kinds: string[]) => brief.sources.some(({ kind }) => kinds.includes(kind));
  const whole = brief.sources.every(({ state }) => state === "fresh");
  const connect = (text: string) => <a href={sourceLink()}>{text}</a>;
  const cards = (list: typeof needs) => list.map((each) => <Card key={each.item.id} {...each} />);
  return (
    <>
      <header class="dateline">
        <h2>{weekday(Date.parse(brief.date))}</h2>
        {daemon.value!.model ? brief.items.length > 0 && <Refine /> : <NoModel />}
      </header>
      <Troubles brief={brief} />
      <div class="columns">
        <div>
          <Part kind="needs" title={words.needs.title} count={needs.filter(({ gone }) => !gone).length}>
            {needs.length ? cards(needs) : (
              <p class="empty">
                {!has("mail", "messages")
                  ? connect(words.needs.connect)
                  : whole
                  ? words.needs.none
                  : words.needs.noneRead}
              </p>
            )}
          </Part>
          <Part kind="knowing" title={words.knowing.title}>
            {knowing.length
              ? cards(knowing)
              : <p class="hint">{brief.interests.length ? words.knowing.none : words.knowing.noInterests}</p>}
          </Part>
        </div>
        <div class="beside">
          <Part kind="agenda" title={words.agenda.title}>
            {brief.agenda.length
              ? <Events events={brief.agenda} />
              : <p class="hint">{has("calendar") ? words.agenda.none : connect(words.agenda.connect)}</p>}
          </Part>
          <Ledger entries={brief.ledger.filter(({ id }) => !needs.some(({ item }) => item.id === id))} />
          <Interests interests={brief.interests} />
        </div>
        <div>
          <Proposals proposals={brief.proposals} />
          <LeftOut brief={brief} />
        </div>
      </div>
    </>
  );
}

function NoModel() {
  return (
    <p class="hint">
      {w().model.none} <a href={link("chat")}>{w().model.choose}</a>
    </p>
  );
}

function Refine() {
  const task = useTask(), words = w().model;
  const [why, setWhy] = useState("");
  async function refine() {
    setWhy((await api.post<{ unrefined: string }>("today/refine")).unrefined);
    await load();
  }
  return (
    <>
      <button
        type="button"
        class="quiet small"
        title={words.about}
        aria-disabled={task.busy}
        onClick={() => task.busy || task.run(refine)}
      >
        <Icon name={task.busy ? "spinner" : "pencil"} />
        {words.refine}
      </button>
      <p class="hint refined" role="status">{task.done && (why ? said(why) : words.refined)}</p>
      <Problem text={task.error} />
    </>
  );
}
