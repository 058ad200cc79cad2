import { useState } from "preact/hooks";
import { api, url } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { Form, TextField } from "../ui/Form.tsx";
import { Await, Problem } from "../ui/Note.tsx";
import { st } from "./words.ts";

/** Puts one of Gillie's own keys into the vault, or takes it out. It is never read back, nor lent to commands. */
export function SecretForm({ name, host, label }: { name: string; host: string; label: string }) {
  const words = st().secret;
  const known = useLoad(async () =>
    (await api.get<{ name: string }[]>("secrets")).some((each) => each.name === name)
  );
  const [value, setValue] = useState("");
  const task = useTask();
  async function keep() {
    await api.put(url`secrets/${name}`, { value: value.trim(), host, lent: false });
    setValue("");
    await known.reload();
  }
  const forget = () => api.delete(url`secrets/${name}`).then(known.reload);
  return (
    <Await of={known}>
      {(stored) => (
        <Form onSubmit={() => task.run(keep)}>
          <TextField
            label={label}
            hint={stored ? words.keyStored : t().setup.keyHint}
            secret
            required
            value={value}
            onValue={setValue}
          />
          <Problem text={task.error} />
          <div class="actions">
            <button type="submit" disabled={task.busy}>{words.saveKey}</button>
            {stored && <button type="button" onClick={() => task.run(forget)}>{words.removeKey}</button>}
          </div>
        </Form>
      )}
    </Await>
  );
}
