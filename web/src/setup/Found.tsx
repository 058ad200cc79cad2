import { useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { Form, Select } from "../ui/Form.tsx";
import { Await, Note, Problem } from "../ui/Note.tsx";
import { choose, type Endpoint, listModels, type OnChosen } from "./choose.ts";

export interface Source {
  name: string;
  about: string;
  endpoint: Endpoint;
  models: string[];
}

/** A source that needs nothing more than the choice of a model. */
export function Found({ source, onChosen }: { source: Source; onChosen: OnChosen }) {
  const words = t().setup;
  const models = useLoad(async () =>
    source.models.length ? source.models : await listModels(source.endpoint)
  );
  const [picked, setPicked] = useState("");
  const task = useTask();
  return (
    <section class="card stack" aria-label={source.name}>
      <div>
        <h3>{source.name}</h3>
        <p class="hint">{source.about}</p>
      </div>
      <Await of={models}>
        {(names) => {
          const name = picked || names[0];
          if (!name) return <Note text={words.noModels} />;
          return (
            <Form kind="inline" onSubmit={() => task.run(() => choose(source.endpoint, name, onChosen))}>
              <Select
                label={words.model}
                value={name}
                options={names.map((each) => [each, each])}
                onValue={setPicked}
              />
              <button type="submit" class="primary" disabled={task.busy}>
                {task.busy ? words.trying : words.use}
              </button>
            </Form>
          );
        }}
      </Await>
      <Problem text={task.error} />
    </section>
  );
}
