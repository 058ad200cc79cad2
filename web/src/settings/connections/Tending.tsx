// What the owner can do to a source that is connected. Each change is tried before it replaces what works.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, request, url } from "../../api/client.ts";
import { type Access, isReporting, type Source } from "../../api/sources.ts";
import { useLoad, useTask } from "../../state/hooks.ts";
import { Editor } from "../../ui/Editor.tsx";
import { Check, TextField } from "../../ui/Form.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { Await, Problem } from "../../ui/Note.tsx";
import { Saving, useChoice } from "../controls.tsx";
import { ChangeForm } from "./ChangeForm.tsx";
import { OAuth } from "./OAuth.tsx";
import { FileField, tried, VENDORS } from "./parts.tsx";
import { c } from "./words.ts";

export interface Props {
  source: Source;
  onClose(): void;
}

const FORMS = { signIn: SignInAgain, newer: NewerFile, change: ChangeForm };
type Chore = keyof typeof FORMS;

export function Tending({ source }: { source: Source }) {
  const words = c().chores, syncing = useTask(), buttons = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState<Chore | undefined>(undefined);
  const last = useRef<Chore | undefined>(undefined);
  useLayoutEffect(() => {
    if (!open) buttons.current!.querySelector<HTMLElement>(`[name=${last.current}]`)?.focus();
    last.current = open;
  }, [open]);

  if (open) {
    const Form = FORMS[open];
    return (
      <div class="chore" role="group" aria-label={words[open]}>
        <Form source={source} onClose={() => setOpen(undefined)} />
      </div>
    );
  }
  const { state, uploaded, signs_in, user } = source;
  const button = (chore: Chore, urgent = false) => (
    <button
      type="button"
      name={chore}
      class={urgent ? "small primary" : "small"}
      onClick={() => setOpen(chore)}
    >
      {words[chore]}
    </button>
  );
  const sync = () => syncing.run(() => tried(api.post(url`sources/${source.name}/sync`)));
  return (
    <>
      <Problem text={syncing.error} />
      <div class="actions" ref={buttons}>
        {(signs_in || (user && state === "unauthorized")) && button("signIn", state === "unauthorized")}
        {uploaded && button("newer", state !== "fresh" && state !== "partial" && !source.syncing)}
        <button type="button" class="small" onClick={sync}>
          <Icon name={source.syncing ? "spinner" : "repeat"} />
          {words.sync}
        </button>
        {button("change")}
      </div>
    </>
  );
}

function SignInAgain({ source, onClose }: Props) {
  const words = c(), [password, setPassword] = useState("");
  if (source.signs_in in VENDORS) return <Consent source={source} onClose={onClose} />;
  const signIn = () => tried(api.post(url`sources/${source.name}/login`, { password }));
  const field = source.signs_in === "link"
    ? words.newLink
    : isReporting(source.kind)
    ? words.token
    : words.newPassword;
  return (
    <Editor submit={words.signIn} busy={words.trying} onSubmit={signIn} onClose={onClose}>
      <TextField {...field} secret required value={password} onValue={setPassword} />
    </Editor>
  );
}

function Consent({ source, writable, onClose }: Props & { writable?: boolean }) {
  const access = useLoad(() => api.get<Access>(url`sources/${source.name}`));
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => frame.current!.querySelector<HTMLElement>("[type=submit]")?.focus(), [access.value]);
  return (
    <div ref={frame}>
      <Await of={access}>
        {({ guide }) => (
          <OAuth
            guide={guide!}
            subject={{ source: source.name, writable }}
            onDone={onClose}
            onClose={onClose}
          />
        )}
      </Await>
    </div>
  );
}

function NewerFile({ source, onClose }: Props) {
  const words = c(), [file, setFile] = useState<File | undefined>(undefined);
  const send = () =>
    tried(request(url`sources/${source.name}/file?filename=${file!.name}`, { method: "PUT", body: file }));
  return (
    <Editor submit={words.upload} busy={words.uploading} onSubmit={send} onClose={onClose}>
      <FileField hint={words.kinds[source.kind].files} onFile={setFile} />
    </Editor>
  );
}

/** A calendar that was signed in for reading has to be signed in again for writing. */
export function Writing({ source }: { source: Source }) {
  const words = c().writing, path = url`sources/${source.name}`;
  const [asking, setAsking] = useState(false);
  const { task, value, onValue } = useChoice(source.writable, async (writable) => {
    const wider = writable && (await api.get<Access>(path)).writing_needs_sign_in;
    setAsking(wider);
    if (!wider) await tried(api.patch(path, { writable }));
  });
  return (
    <>
      <Saving task={{ ...task, done: task.done && !asking && value === source.writable }}>
        <Check label={words.label(source.kind)} checked={value} onValue={onValue} />
        <p class="hint">{asking ? words.again : words.hint}</p>
      </Saving>
      {asking && (
        <div class="card">
          <Consent source={source} writable onClose={() => setAsking(false)} />
        </div>
      )}
    </>
  );
}
