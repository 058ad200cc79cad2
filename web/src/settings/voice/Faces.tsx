import { useRef, useState } from "preact/hooks";
import { api, request } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { daemon, refresh } from "../../state/daemon.ts";
import { useTask } from "../../state/hooks.ts";
import { Face } from "../../ui/Face.tsx";
import { Form, TextField } from "../../ui/Form.tsx";
import { Busy, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { v } from "./words.ts";

const MOODS = ["idle", "working", "waiting"] as const;

export function Faces({ canDraw }: { canDraw: boolean }) {
  const words = v().face, task = useTask();
  const [description, setDescription] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const change = (asked: Promise<unknown>) => task.run(() => asked.then(refresh));

  async function onPick() {
    const body = picker.current!.files![0];
    if (body) await change(request("face", { method: "PUT", body }));
    if (picker.current) picker.current.value = "";
  }

  return (
    <Section title={words.title} about={words.about}>
      <ul class="faces plain">
        {MOODS.map((mood) => (
          <li key={mood}>
            <Face mood={mood} large />
            <small>{t().moods[mood]}</small>
          </li>
        ))}
      </ul>
      <input
        ref={picker}
        type="file"
        accept="image/png,image/jpeg,image/webp,image/gif"
        hidden
        onChange={onPick}
      />
      <div class="actions">
        <button type="button" disabled={task.busy} onClick={() => picker.current!.click()}>
          {words.upload}
        </button>
        {daemon.value?.face && (
          <button
            type="button"
            disabled={task.busy}
            onClick={() => change(api.delete("face"))}
          >
            {words.reset}
          </button>
        )}
      </div>
      {canDraw && (
        <Form onSubmit={() => task.busy || change(api.post("face", { description }))}>
          <TextField
            label={words.describe}
            placeholder={words.example}
            required
            value={description}
            onValue={setDescription}
          />
          <div class="actions">
            <button type="submit" disabled={task.busy}>{words.draw}</button>
          </div>
        </Form>
      )}
      {task.busy && <Busy text={words.busy} />}
      <Problem text={task.error} />
    </Section>
  );
}
