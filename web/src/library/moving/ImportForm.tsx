import { useRef, useState } from "preact/hooks";
import { api, request, url } from "../../api/client.ts";
import { useTask } from "../../state/hooks.ts";
import { Field, Form, Select, TextField } from "../../ui/Form.tsx";
import { Busy, Problem } from "../../ui/Note.tsx";
import type { ImportKind, Imports } from "../types.ts";
import { l } from "../words.ts";

export function ImportForm({ kinds, onBegun }: { kinds: Imports["kinds"]; onBegun(): Promise<void> }) {
  const words = l().importing;
  const usual = (wanted: ImportKind) => kinds.find(({ kind }) => kind === wanted)?.path ?? "";
  const [kind, setKind] = useState(kinds.find(({ path }) => path)?.kind ?? "chatgpt");
  const [typed, setTyped] = useState<string | undefined>(undefined);
  const picker = useRef<HTMLInputElement>(null);
  const task = useTask();
  const path = typed ?? usual(kind);

  async function begin() {
    const body = picker.current!.files![0];
    if (body) await request(url`imports/upload?kind=${kind}&name=${body.name}`, { method: "POST", body });
    else if (path.trim()) await api.post("imports", { kind, path });
    else throw new Error(words.neither);
    await onBegun();
  }

  /** One source at a time, so that it is plain which one counts. */
  function onPath(value: string) {
    picker.current!.value = "";
    setTyped(value);
  }

  const options = (Object.keys(l().kinds) as ImportKind[]).map((each) =>
    [each, l().kinds[each].name] as const
  );
  return (
    <Form onSubmit={() => task.run(begin)}>
      <p class="hint">{words.about}</p>
      <Select<ImportKind>
        label={words.kind}
        hint={l().kinds[kind].about}
        value={kind}
        options={options}
        onValue={setKind}
      />
      <Field label={words.file}>
        {(control) => <input {...control} ref={picker} type="file" onChange={() => setTyped("")} />}
      </Field>
      <TextField label={words.path} hint={words.pathHint} value={path} onValue={onPath} />
      <Problem text={task.error} />
      <div class="actions">
        <button type="submit" class="primary" disabled={task.busy}>{words.preview}</button>
        {task.busy && <Busy text={words.sending} />}
      </div>
    </Form>
  );
}
