import { useState } from "preact/hooks";
import { type Label, LABELS } from "../api/events.ts";
import type { Settings } from "../api/types.ts";
import { peers, thisDevice } from "../state/devices.ts";
import { useTask } from "../state/hooks.ts";
import { link } from "../state/route.ts";
import { Check, Form, Select, TextField } from "../ui/Form.tsx";
import { Note, Problem } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { Saving, useChoice } from "./controls.tsx";
import { change, fixedBy } from "./store.ts";
import { st } from "./words.ts";

const SETTING = "models.routes";
const DEVICES = "device"; // as if it were their provider

const isForDevices = (entry: string) => entry.split(":")[0] === DEVICES;

function entryName(entry: string): string {
  const words = st().routes;
  if (entry === DEVICES) return words.allDevices;
  if (isForDevices(entry)) return words.device(entry.slice(DEVICES.length + 1));
  return entry.includes(":") ? entry : words.provider(entry);
}

/** No list allows any model, and an empty one allows none. */
type Allowed = string[] | null;

export function Routes({ settings, reachable }: { settings: Settings; reachable: string[] }) {
  const words = st().routes;
  const { light, screen, embeddings, images, transcription, speech, fallbacks, routes } = settings.models;
  const inUse = [settings.model, ...fallbacks, light, screen, embeddings, images, transcription, speech]
    .filter(Boolean);
  return (
    <Section title={words.title} about={words.about}>
      <div class="card rows routes">
        {LABELS.map((label) => (
          <Route
            key={label}
            label={label}
            saved={routes[label] ?? null}
            inUse={inUse}
            reachable={reachable}
          />
        ))}
      </div>
      <a class="small" href={link("settings", "recipients")}>{words.toRecipients}</a>
    </Section>
  );
}

function store(label: Label, allowed: Allowed): Promise<void> {
  return change(({ models }) => {
    const routes = { ...models.routes, [label]: allowed ?? undefined };
    return { [SETTING]: Object.values(routes).some(Boolean) ? routes : null };
  });
}

interface RouteProps {
  label: Label;
  saved: Allowed;
  inUse: string[];
  reachable: string[];
}

function Route({ label, saved, inUse, reachable }: RouteProps) {
  const words = st().routes;
  // In an object, since null is a choice here.
  const { task, value: { allowed }, onValue } = useChoice(
    { allowed: saved },
    (next) => store(label, next.allowed),
  );
  const devices = thisDevice.value ? [DEVICES, ...peers.value.map(({ name }) => `${DEVICES}:${name}`)] : [];
  const allow = (allowed: Allowed) => onValue({ allowed });
  return (
    <Saving task={task} name={SETTING}>
      <fieldset class="stack" aria-label={st().labels[label]} disabled={!!fixedBy(SETTING)}>
        <Select
          label={st().labels[label]}
          hint={words.labels[label]}
          value={allowed ? "only" : "any"}
          options={[["any", words.any], ["only", words.only]]}
          onValue={(choice) => allow(choice === "only" ? [] : null)}
        />
        {allowed && (
          <>
            <div>
              {[...new Set([...inUse, ...devices, ...allowed])].map((name) => (
                <Check
                  key={name}
                  label={entryName(name)}
                  checked={allowed.includes(name)}
                  onValue={(on) => allow(on ? [...allowed, name] : allowed.filter((each) => each !== name))}
                />
              ))}
            </div>
            <Another
              suggestions={reachable}
              onName={(name) => store(label, [...new Set([...allowed, name])])}
            />
            {allowed.every(isForDevices) && <Note tone="warning" text={words.nowhere} />}
            {peers.value.length > 0 && !allowed.some(isForDevices) && <Note text={words.staysHere} />}
          </>
        )}
        {!allowed && label === "health" && peers.value.length > 0 && <p class="hint">{words.rawHealth}</p>}
      </fieldset>
    </Saving>
  );
}

function Another({ suggestions, onName }: { suggestions: string[]; onName(name: string): Promise<void> }) {
  const words = st().routes;
  const [name, setName] = useState("");
  const task = useTask();
  async function add() {
    if (!/^[\w-]+:\S+$/.test(name.trim())) throw new Error(words.badName);
    await onName(name.trim());
    setName("");
  }
  return (
    <>
      <Form kind="inline" onSubmit={() => task.run(add)}>
        <TextField
          label={words.another}
          placeholder={st().models.unset}
          required
          suggestions={suggestions}
          value={name}
          onValue={setName}
        />
        <button type="submit" disabled={task.busy}>{words.add}</button>
      </Form>
      <Problem text={task.error} />
    </>
  );
}
