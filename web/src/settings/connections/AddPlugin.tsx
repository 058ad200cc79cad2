// Connecting a plugin's source, by the form that the plugin gives.

import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import type { NewSource, Options, Plan, PluginSource, Source } from "../../api/sources.ts";
import { useLoad, useTask } from "../../state/hooks.ts";
import { Form, Select, TextField } from "../../ui/Form.tsx";
import { Await, Busy, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { Credentials } from "./Credentials.tsx";
import { show, tried } from "./parts.tsx";
import { c } from "./words.ts";

export const usePluginSources = () => useLoad(() => api.get<PluginSource[]>("source-plugins"));

export function AddPlugin() {
  const words = c(), loaded = usePluginSources();
  return (
    <Section title={words.kinds.plugin.connect} about={words.promise}>
      <Await of={loaded}>
        {(offers) => offers.length ? <Choice offers={offers} /> : <p class="empty">{words.noPlugin}</p>}
      </Await>
    </Section>
  );
}

function Choice({ offers }: { offers: PluginSource[] }) {
  const words = c(), task = useTask();
  const [wanted, setWanted] = useState<NewSource>({
    kind: "plugin",
    location: offers[0]!.plugin,
    options: {},
  });
  const [planned, setPlanned] = useState<{ wanted: NewSource; plan: Plan } | undefined>(undefined);
  const edit = (part: Partial<NewSource>) => setWanted({ ...wanted, ...part });
  const current = planned?.wanted === wanted && planned;

  async function proceed() {
    const plan = await tried(api.post<Plan>("sources/plan", wanted));
    if (plan.needs_password) setPlanned({ wanted, plan });
    else show((await tried(api.post<Source>("sources", wanted))).name);
  }

  return (
    <>
      <Form onSubmit={() => task.run(proceed)}>
        <Select
          label={words.kinds.plugin.where!.label}
          value={wanted.location}
          options={offers.map(({ plugin, title }) => [plugin, title])}
          onValue={(location) => edit({ location, options: {} })}
        />
        <PluginFields
          plugin={wanted.location}
          values={wanted.options}
          onValues={(options) => edit({ options })}
        />
        <Problem text={task.error} />
        {!current && (
          <div class="actions">
            <button type="submit" class="primary" disabled={task.busy}>{words.next}</button>
            {task.busy && <Busy text={words.trying} />}
          </div>
        )}
      </Form>
      {current && <Credentials {...current} />}
    </>
  );
}

export function PluginFields(
  { plugin, values, onValues }: { plugin: string; values: Options; onValues(values: Options): void },
) {
  const loaded = usePluginSources();
  const fields = loaded.value?.find((each) => each.plugin === plugin)?.fields ?? {};
  return (
    <>
      {Object.entries(fields).map(([name, label]) => (
        <TextField
          key={name}
          label={label}
          required
          value={values[name] ?? ""}
          onValue={(text) => onValues({ ...values, [name]: text })}
        />
      ))}
    </>
  );
}
