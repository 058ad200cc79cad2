import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Settings } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { Form, TextField } from "../ui/Form.tsx";
import { Await, Problem } from "../ui/Note.tsx";
import { ChoiceSetting, TextSetting } from "./controls.tsx";
import { change } from "./store.ts";

const BRAVE = { name: "BRAVE_API_KEY", host: "api.search.brave.com" };

export function Search({ settings: { search } }: { settings: Settings }) {
  const words = t().search;
  // The address belongs to the provider that it was given for.
  const store = (provider: string) => change(() => ({ "search.provider": provider, "search.url": null }));
  return (
    <>
      <ChoiceSetting
        name="search.provider"
        label={words.provider}
        value={search.provider}
        words={words.providers}
        store={store}
      />
      {(search.provider === "searxng" || search.url) && (
        <TextSetting
          name="search.url"
          label={words.address}
          hint={words.addressHint}
          inputMode="url"
          value={search.url}
        />
      )}
      {search.provider === "brave" && <BraveKey />}
    </>
  );
}

function BraveKey() {
  const words = t().search;
  const known = useLoad(async () =>
    (await api.get<{ name: string }[]>("secrets")).some(({ name }) => name === BRAVE.name)
  );
  const [value, setValue] = useState("");
  const task = useTask();
  async function keep() {
    await api.put(`secrets/${BRAVE.name}`, { value: value.trim(), host: BRAVE.host });
    setValue("");
    await known.reload();
  }
  const forget = () => api.delete(`secrets/${BRAVE.name}`).then(known.reload);
  return (
    <Await of={known}>
      {(stored) => (
        <Form onSubmit={() => task.run(keep)}>
          <TextField
            label={words.key}
            hint={stored ? words.keyStored : t().setup.keyHint}
            secret
            required
            value={value}
            onValue={setValue}
          />
          <Problem text={task.error} />
          <div class="actions">
            <button type="submit" class="primary" disabled={task.busy}>{words.saveKey}</button>
            {stored && <button type="button" onClick={() => task.run(forget)}>{words.removeKey}</button>}
          </div>
        </Form>
      )}
    </Await>
  );
}
