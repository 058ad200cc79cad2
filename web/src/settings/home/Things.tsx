// The entities, with what always asks.

import { useState } from "preact/hooks";
import { api, dataOf, url } from "../../api/client.ts";
import { lookUp } from "../../i18n/index.ts";
import { useLoad, useTask } from "../../state/hooks.ts";
import { Exact } from "../../ui/Exact.tsx";
import { Check, TextField } from "../../ui/Form.tsx";
import { Await, Problem, Sentence } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { dotted } from "../../ui/Row.tsx";
import { useChoice } from "../controls.tsx";
import { h, translated } from "./words.ts";

interface Entity {
  id: string;
  name: string;
  area: string;
  state: string;
  unit: string;
  acts: boolean;
  asks: string[];
  marked: boolean;
}

const AT_ONCE = 30;
const FIRST = ["camera", "lock", "alarm_control_panel", "cover", "climate", "light", "switch"];

function rank({ id, acts }: Entity): number {
  const place = FIRST.indexOf(id.split(".")[0]!);
  return place >= 0 ? place : FIRST.length + Number(!acts);
}

function fits({ id, name, area }: Entity, query: string): boolean {
  const text = `${id} ${name} ${area}`.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

export function Things() {
  const words = h();
  const loaded = useLoad(() => api.get<Entity[]>("home/entities"));
  const [query, setQuery] = useState(""), [most, setMost] = useState(AT_ONCE);
  const found = (loaded.value ?? []).filter((each) => fits(each, query)).sort((a, b) => rank(a) - rank(b));
  return (
    <Section title={words.things} about={words.thingsAbout}>
      <TextField label={words.search} inputMode="search" value={query} onValue={setQuery} />
      <Await of={loaded}>
        {() =>
          !found.length ? <p class="empty">{words.nothing}</p> : (
            <ul class="card rows plain">
              {found.slice(0, most).map((each) => (
                <Thing
                  key={each.id}
                  entity={each}
                  reload={loaded.reload}
                />
              ))}
            </ul>
          )}
      </Await>
      {found.length > most && (
        <div class="actions">
          <button type="button" onClick={() => setMost(most + AT_ONCE)}>
            {words.more(Math.min(AT_ONCE, found.length - most))}
          </button>
        </div>
      )}
    </Section>
  );
}

function Thing({ entity, reload }: { entity: Entity; reload(): Promise<void> }) {
  const words = h(), { id, name, state, asks } = entity, isCamera = id.startsWith("camera.");
  const mark = useChoice(
    entity.marked,
    (marked) => api.patch(url`home/entities/${id}`, { marked }).then(reload),
  );
  const fixed = asks.length > 0 && !entity.marked;
  return (
    <li class="entry" data-entity={id}>
      <div class="headed">
        <b>
          <Exact text={name} />
        </b>
        <Exact text={`${lookUp(words.readings, state) ?? state.slice(0, 40)} ${entity.unit}`.trim()} />
      </div>
      <small>
        <Exact text={dotted(entity.area, id)} />
      </small>
      {isCamera && <Camera entity={entity} />}
      {fixed && !isCamera && (
        <p class="hint">
          <span class="badge" data-state="waiting">{words.asks}</span> <Sentence text={asks[0]!} />
        </p>
      )}
      {entity.acts && !fixed && <Check label={words.mark} checked={mark.value} onValue={mark.onValue} />}
      <Problem text={translated(mark.task.error)} />
    </li>
  );
}

function Camera({ entity: { id, name } }: { entity: Entity }) {
  const words = h(), task = useTask();
  const [picture, setPicture] = useState("");
  const look = async () => setPicture(dataOf(await api.get(url`home/entities/${id}/picture`)));
  return (
    <>
      {picture && <img class="shot" src={picture} alt={words.sees(name)} />}
      <Problem text={translated(task.error)} />
      <div class="actions">
        <button
          type="button"
          class="small"
          aria-description={name}
          disabled={task.busy}
          onClick={() => task.run(look)}
        >
          {words.look}
        </button>
      </div>
    </>
  );
}
