// "Why do you believe this?"

import { api, url } from "../../api/client.ts";
import { clock, date } from "../../i18n/format.ts";
import { useTask } from "../../state/hooks.ts";
import { Fact as Field } from "../../ui/Fields.tsx";
import { Await, Note, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { at } from "../addresses.ts";
import type { Fact, Grounds } from "../types.ts";
import { l } from "../words.ts";
import { confirm, Facts } from "./Facts.tsx";
import { Quoted, whose } from "./FactText.tsx";
import { Changes } from "./History.tsx";
import { Messages } from "./Messages.tsx";
import { noteName } from "./notes.ts";
import { unlessGone, useMemory } from "./useMemory.ts";

export function Why({ id }: { id: string }) {
  const words = l().why;
  const loaded = useMemory(() => unlessGone(api.get<Grounds>(url`memory/facts/${id}`)));
  return (
    <Await of={loaded}>
      {(fact) => (
        <>
          <div class="stack believed">
            <Facts
              lines={fact?.current ? [fact] : []}
              empty={fact ? <Former fact={fact} /> : <p class="empty">{words.gone}</p>}
            />
          </div>
          {fact && <Reasons fact={fact} />}
        </>
      )}
    </Await>
  );
}

function Former({ fact }: { fact: Grounds }) {
  return (
    <>
      <Note text={fact.replaced_by ? l().why.wasReplaced : l().why.wasRemoved} />
      <div class="card former">
        <Quoted fact={fact} />
      </div>
    </>
  );
}

function Reasons({ fact }: { fact: Grounds }) {
  const words = l().why;
  return (
    <>
      {fact.current && fact.unconfirmed && <Note tone="warning" text={words.unconfirmed} />}
      <h2 class="apart">{words.title}</h2>
      <Origin fact={fact} />
      {fact.current && fact.author !== "owner" && !fact.confirmed && !fact.unconfirmed && (
        <Vouch fact={fact} />
      )}
      <Others title={words.replacedBy} facts={fact.replaced_by ? [fact.replaced_by] : []} />
      {fact.message && (
        <Section title={words.source}>
          <Messages messages={[fact.message]} />
        </Section>
      )}
      <Others title={words.replaced} facts={fact.replaced} />
      <Section title={l().pages.history.name}>
        <Changes changes={fact.history} />
      </Section>
      <Section title={l().forget.title} about={words.forgetAbout}>
        <a class="danger" href={at("forget", "fact", fact.id)}>{words.forget}</a>
      </Section>
    </>
  );
}

function Origin({ fact }: { fact: Fact }) {
  const words = l().why;
  return (
    <dl class="facts">
      <Field name={words.whose}>{whose(fact)}</Field>
      {fact.author === "model" && fact.by && <Field name={words.model}>{fact.by}</Field>}
      {fact.author === "model" && <Field name={words.confidence}>{Math.round(fact.confidence * 100)}%</Field>}
      <Field name={words.date}>{date(fact.time)} {clock(fact.time)}</Field>
      <Field name={words.note}>
        <a href={at("note", fact.note)}>{noteName(fact.note)}</a>
      </Field>
    </dl>
  );
}

function Vouch({ fact }: { fact: Fact }) {
  const task = useTask();
  return (
    <div class="actions">
      <button type="button" class="small" onClick={() => task.run(() => confirm([fact]))}>
        {l().form.confirm}
      </button>
      <span class="hint beside">{l().why.vouch}</span>
      <Problem text={task.error} />
    </div>
  );
}

function Others({ title, facts }: { title: string; facts: Fact[] }) {
  if (!facts.length) return null;
  return (
    <Section title={title}>
      <div class="card stack">{facts.map((fact) => <Quoted key={fact.id} fact={fact} />)}</div>
    </Section>
  );
}
