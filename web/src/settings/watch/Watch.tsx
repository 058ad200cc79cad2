// Watching the browser, the screen or the phone, taking it over, and handing it back.

import { useState } from "preact/hooks";
import type { Hand } from "../../api/events.ts";
import { lookUp, t } from "../../i18n/index.ts";
import type { View } from "../../shell/places.tsx";
import { homeLink, link } from "../../state/route.ts";
import { Exact } from "../../ui/Exact.tsx";
import { Check, Form, Select, TextField } from "../../ui/Form.tsx";
import { Busy, Note, Problem } from "../../ui/Note.tsx";
import { Page } from "../../ui/Page.tsx";
import { h } from "../browser/words.ts";
import { Launcher } from "../screen/Launcher.tsx";
import { st } from "../words.ts";
import { KeyButtons } from "./KeyButtons.tsx";
import { type Seen, type Touch, useLive } from "./live.ts";
import { Stage } from "./Stage.tsx";
import "../../styles/watch.css";

type Send = (touch: Touch) => Promise<unknown>;

export function watchView(named = ""): View {
  const hand = (lookUp(h().watch.titles, named) ? named : "browser") as Hand;
  const topic = hand === "browser" ? "browser" : "screen";
  return {
    title: h().watch.titles[hand],
    content: (
      <Page key={hand} back={{ address: link("settings", topic), name: st().settings.topics[topic].name }}>
        <Watch hand={hand} />
      </Page>
    ),
  };
}

function Watch({ hand }: { hand: Hand }) {
  const words = h().watch, { seen, error, touch, give } = useLive(hand);
  const [large, setLarge] = useState(false);
  if (!seen) return error ? <Problem text={error} /> : <Busy />;

  async function handBack() {
    const [waited] = await give(false) ?? [];
    if (waited) location.hash = homeLink(waited);
  }

  return (
    <div class="watch stack">
      <div class="actions">
        <p role="status">{seen.taken ? words.yours : words.gillies}</p>
        <button type="button" class="primary" onClick={seen.taken ? handBack : () => give(true)}>
          {seen.taken ? t().call.handBack : words.take}
        </button>
      </div>
      {seen.asked && (
        <p class="asked verbatim">
          <Exact text={words.asks(seen.asked)} />
        </p>
      )}
      <Problem text={error} />
      {seen.note && <Note text={seen.note} />}
      {seen.title && (
        <code class="target">
          <Exact text={seen.title} />
        </code>
      )}
      {seen.picture
        ? (
          <>
            <div class={large ? "stage-frame large" : "stage-frame"} tabIndex={large ? 0 : undefined}>
              <Stage picture={seen.picture} touch={seen.taken ? touch : undefined} />
            </div>
            <Check label={words.large} checked={large} onValue={setLarge} />
          </>
        )
        : <p class="empty">{hand === "browser" ? words.noPage : words.nothing}</p>}
      {seen.taken && seen.picture && <Keys touch={touch} />}
      {seen.taken && hand === "browser" && <Places tabs={seen.tabs} touch={touch} />}
      {seen.taken && hand !== "browser" && <Launcher phone={hand === "phone"} touch={touch} />}
    </div>
  );
}

/** For a phone, which shows its keyboard only for a real field, and for scripts that need one. */
function Keys({ touch }: { touch: Send }) {
  const words = h().watch;
  const [text, setText] = useState("");
  const type = () => touch({ kind: "type", text }).then(() => setText(""));
  return (
    <Form onSubmit={type}>
      <TextField label={words.text} hint={words.textHint} required value={text} onValue={setText} />
      <div class="actions">
        <button type="submit" class="small">{words.type}</button>
        <KeyButtons names={words.keys} touch={touch} />
        <button type="button" class="small" onClick={() => touch({ kind: "scroll", down: -0.7 })}>
          {words.up}
        </button>
        <button type="button" class="small" onClick={() => touch({ kind: "scroll", down: 0.7 })}>
          {words.down}
        </button>
      </div>
    </Form>
  );
}

function Places({ tabs, touch }: { tabs: Seen["tabs"]; touch: Send }) {
  const words = h().watch;
  const [address, setAddress] = useState("");
  return (
    <>
      <Form onSubmit={() => touch({ kind: "open", text: address })}>
        <TextField label={words.address} inputMode="url" required value={address} onValue={setAddress} />
        <div class="actions">
          <button type="submit" class="small">{words.open}</button>
        </div>
      </Form>
      {tabs.length > 1 && (
        <Select
          label={words.tab}
          value={tabs.find((tab) => tab.current)?.id ?? ""}
          options={tabs.map((tab) => [tab.id, (tab.title || tab.url).slice(0, 80)] as const)}
          onValue={(text) => touch({ kind: "tab", text })}
        />
      )}
    </>
  );
}
