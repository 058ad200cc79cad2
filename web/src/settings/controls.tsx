// Controls that save themselves, and say how that went.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { useTask } from "../state/hooks.ts";
import { Check, Choice, Form, TextField, type TextProps } from "../ui/Form.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Problem, Sentence } from "../ui/Note.tsx";
import { fixedBy, save } from "./store.ts";
import { st } from "./words.ts";

export function Saving(
  { task, name, children }: { task: ReturnType<typeof useTask>; name?: string; children: ComponentChildren },
) {
  const variable = name && fixedBy(name);
  return (
    <div class="setting">
      {children}
      <p class="saved" role="status">
        {task.done && (
          <>
            <Icon name="check" />
            {t().common.saved}
          </>
        )}
      </p>
      {variable && (
        <p class="hint">
          <Sentence text={st().settings.fixed(variable)} />
        </p>
      )}
      <Problem text={task.error} />
    </div>
  );
}

interface Props extends Omit<TextProps, "onValue"> {
  name: string;
  /** What to save for a text. It may throw a sentence. An empty field restores the default. */
  parse?(text: string): unknown;
}

export function TextSetting({ name, value, parse = (text) => text, ...field }: Props) {
  const [typed, setTyped] = useState<string | undefined>(undefined);
  const task = useTask();
  async function commit() {
    if (typed === undefined || task.busy) return;
    const text = typed.trim();
    const saved = text === value || await task.run(async () => await save(name, text ? parse(text) : null));
    if (saved) setTyped((now) => now === typed ? undefined : now);
  }
  return (
    <Saving task={task} name={name}>
      <Form onSubmit={commit}>
        <TextField
          {...field}
          disabled={!!fixedBy(name)}
          value={typed ?? value}
          onValue={setTyped}
          onBlur={commit}
        />
      </Form>
    </Saving>
  );
}

/** Shows a choice at once, and takes it back if it cannot be saved. */
export function useChoice<Value>(saved: Value, store: (value: Value) => Promise<unknown>) {
  const [wanted, setWanted] = useState<Value | undefined>(undefined);
  const task = useTask();
  async function onValue(value: Value) {
    setWanted(value);
    await task.run(() => store(value));
    setWanted((now) => now === value ? undefined : now);
  }
  return { task, value: wanted ?? saved, onValue };
}

export function CheckSetting({ name, label, value }: { name: string; label: string; value: boolean }) {
  const { task, ...choice } = useChoice(value, (next) => save(name, next));
  return (
    <Saving task={task} name={name}>
      <Check label={label} checked={choice.value} disabled={!!fixedBy(name)} onValue={choice.onValue} />
    </Saving>
  );
}

interface ChoiceProps<Value extends string> {
  name: string;
  label: string;
  value: Value;
  words: Record<Value, { name: string; about: string }>;
  store?(value: Value): Promise<unknown>;
}

export function ChoiceSetting<Value extends string>(
  { name, label, value, words, store }: ChoiceProps<Value>,
) {
  const { task, ...choice } = useChoice(value, store ?? ((next) => save(name, next)));
  const options = (Object.keys(words) as Value[]).map((each) => ({ value: each, ...words[each] }));
  return (
    <Saving task={task} name={name}>
      <Choice {...choice} label={label} options={options} disabled={!!fixedBy(name)} />
    </Saving>
  );
}
