import { useId, useState } from "preact/hooks";
import { api, url } from "../api/client.ts";
import type { Secret } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { Adder, Editor, useOpener } from "../ui/Editor.tsx";
import { TextField } from "../ui/Form.tsx";
import { Await, Note, Sentence } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { st } from "./words.ts";

export function Secrets() {
  const words = st().secrets;
  const loaded = useLoad(() => api.get<Secret[]>("secrets"));
  const rows = (list: Secret[]) => (
    <ul class="card rows plain">
      {list.map((secret) => <Row key={secret.name} secret={secret} onRemoved={loaded.reload} />)}
    </ul>
  );
  return (
    <Await of={loaded}>
      {(all) => {
        const lent = all.filter((secret) => secret.lent), own = all.filter((secret) => !secret.lent);
        return (
          <>
            <Section title={words.lent} about={words.lentAbout}>
              {lent.length ? rows(lent) : <p class="empty">{words.empty}</p>}
              <Adder label={words.add}>
                {(close) => <NewSecret known={all} onKept={loaded.reload} onClose={close} />}
              </Adder>
            </Section>
            {own.length > 0 && <Section title={words.own} about={words.ownAbout}>{rows(own)}</Section>}
          </>
        );
      }}
    </Await>
  );
}

/** A value cannot be read back, so removing one takes a second step. */
function Row({ secret: { name, host, lent }, onRemoved }: { secret: Secret; onRemoved(): Promise<void> }) {
  const words = st().secrets;
  const id = useId();
  const { open, button, show, close } = useOpener();
  if (open) {
    const remove = () => api.delete(url`secrets/${name}`).then(onRemoved);
    return (
      <li class="entry">
        <Editor submit={words.removeForGood} onSubmit={remove} onClose={close}>
          <p role="alert">
            <Sentence text={words.removeQuestion(name)} />
          </p>
        </Editor>
      </li>
    );
  }
  return (
    <li class="row">
      <span>
        <b id={id}>
          <code>{lent ? `$${name}` : name}</code>
        </b>
        {host && <small>{words.onlyTo(host)}</small>}
      </span>
      <button type="button" class="small" aria-describedby={id} ref={button} onClick={show}>
        {t().common.remove}
      </button>
    </li>
  );
}

function NewSecret(
  { known, onKept, onClose }: { known: Secret[]; onKept(): Promise<void>; onClose(): void },
) {
  const words = st().secrets;
  const [typed, setTyped] = useState("");
  const [host, setHost] = useState("");
  const [value, setValue] = useState("");
  const name = typed.trim().replace(/^\$/, "");
  const fit = /^[A-Za-z_]\w*$/.test(name);
  const same = known.find((secret) => secret.name === name);
  async function keep() {
    if (!fit) throw new Error(words.badName);
    // A new value must not turn one of Gillie's own keys into one that commands can use.
    await api.put(url`secrets/${name}`, { value: value.trim(), host, lent: same?.lent ?? true });
    await onKept();
  }
  return (
    <Editor submit={words.save} onSubmit={keep} onClose={onClose}>
      <TextField
        label={words.name}
        hint={words.nameHint(fit ? name : "NAME")}
        placeholder="GITHUB_TOKEN"
        required
        value={typed}
        onValue={setTyped}
      />
      <TextField
        label={words.host}
        hint={words.hostHint}
        placeholder="api.github.com"
        inputMode="url"
        required
        value={host}
        onValue={setHost}
      />
      <TextField
        label={words.value}
        hint={words.valueHint}
        secret
        required
        value={value}
        onValue={setValue}
      />
      {same && <Note tone="warning" role="status" text={words.replaces(name)} />}
    </Editor>
  );
}
