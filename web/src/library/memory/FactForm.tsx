import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { Disclosure } from "../../ui/Disclosure.tsx";
import { Editor } from "../../ui/Editor.tsx";
import { Field, TextArea, TextField } from "../../ui/Form.tsx";
import { at } from "../addresses.ts";
import type { Fact } from "../types.ts";
import { l } from "../words.ts";
import { changed } from "./useMemory.ts";
import { joined, type Parts, partsOf } from "./wording.ts";

const BLANK: Parts = { text: "", scope: "", until: "" };

interface Props {
  fact?: Fact;
  onSubmit(text: string): Promise<unknown>;
  onClose(): void;
  /** What comes before the fact's own fields. */
  children?: ComponentChildren;
}

export function FactForm({ fact, onSubmit, onClose, children }: Props) {
  const words = l().form;
  const [first] = useState(fact ? partsOf(fact) : BLANK);
  const [parts, setParts] = useState(first);
  const set = (name: keyof Parts) => (value: string) => setParts((old) => ({ ...old, [name]: value }));
  async function submit() {
    // Putting the parts together again could change the words, and so make a model's line the owner's.
    await onSubmit(fact && joined(parts) === joined(first) ? fact.text : joined(parts));
    changed();
  }
  return (
    <Editor submit={t().common.save} onSubmit={submit} onClose={onClose}>
      {children}
      <TextArea label={words.text} required value={parts.text} onValue={set("text")} />
      <Disclosure kind="limits" summary={words.limits} open={!!(first.scope || first.until)}>
        <div class="grid">
          <TextField label={words.scope} hint={words.scopeHint} value={parts.scope} onValue={set("scope")} />
          <Field label={words.until}>
            {(control) => (
              <input
                {...control}
                type="date"
                max="9999-12-31"
                value={parts.until}
                onInput={(event) => set("until")(event.currentTarget.value)}
              />
            )}
          </Field>
        </div>
      </Disclosure>
    </Editor>
  );
}

/** A note comes into being with its first fact. */
export function NewSubject({ kind, onClose }: { kind: "person" | "project"; onClose(): void }) {
  const [name, setName] = useState("");
  async function add(text: string) {
    const { note } = await api.post<Fact>("memory/facts", { text, [kind]: name.trim() });
    location.hash = at("note", note);
  }
  return (
    <FactForm onSubmit={add} onClose={onClose}>
      <TextField label={l().form.name} required value={name} onValue={setName} />
    </FactForm>
  );
}
