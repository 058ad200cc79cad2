import { useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { rename } from "../state/daemon.ts";
import { useTask } from "../state/hooks.ts";
import { Form, TextField } from "../ui/Form.tsx";
import { Problem } from "../ui/Note.tsx";
import { focusComposer } from "./Composer.tsx";

/** Asked beside the first conversation and never before it, so that nobody has to answer. */
export function Naming() {
  const words = t().naming;
  const [name, setName] = useState("");
  const task = useTask();
  const answer = async (chosen: string) => await task.run(() => rename(chosen)) && focusComposer();
  return (
    <Form kind="card stack naming" onSubmit={() => answer(name)}>
      <TextField label={words.question} hint={words.hint} required value={name} onValue={setName} />
      <Problem text={task.error} />
      <div class="actions">
        <button type="submit" class="primary small" disabled={task.busy}>{t().common.save}</button>
        <button type="button" class="quiet small" disabled={task.busy} onClick={() => answer("")}>
          {words.skip}
        </button>
      </div>
    </Form>
  );
}
