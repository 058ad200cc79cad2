// Both forms are drawn from what the daemon says of a kind, so a new kind needs nothing here.

import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { useLoad } from "../../state/hooks.ts";
import { Editor } from "../../ui/Editor.tsx";
import { Select, TextField } from "../../ui/Form.tsx";
import { Await } from "../../ui/Note.tsx";
import type { Kind, Pairing, Part } from "./types.ts";
import { c, named, worded } from "./words.ts";

type Values = Record<string, string>;

const useKinds = () => useLoad(() => api.get<Kind[]>("channel-kinds"));

function Lines({ kind, values, onValues }: { kind?: Kind; values: Values; onValues(values: Values): void }) {
  return (
    <>
      {kind?.fields.map(({ name, label, help, secret, required, default: usual }) => (
        <TextField
          key={`${kind.kind} ${name}`}
          label={required || usual ? named(label) : c().add.optional(named(label))}
          hint={named(help)}
          secret={secret}
          required={required && !usual}
          placeholder={usual}
          value={Object.hasOwn(values, name) ? values[name]! : ""}
          onValue={(text) => onValues({ ...values, [name]: text })}
        />
      ))}
    </>
  );
}

function freeName(kind: string, taken: string[]): string {
  const stem = kind.toLowerCase().replace(/-plugin$/, "").replaceAll("_", "-").slice(0, 27);
  return [stem, ...taken.map((_, index) => `${stem}-${index + 2}`)].find((each) => !taken.includes(each))!;
}

export function AddChannel(
  { taken, onAdded, onClose }: { taken: string[]; onAdded(made: Pairing): Promise<void>; onClose(): void },
) {
  const words = c().add, kinds = useKinds();
  const [chosen, setChosen] = useState("");
  const [name, setName] = useState("");
  // By kind, so that a secret typed for one service is never sent to another.
  const [typed, setTyped] = useState<Record<string, Values>>({});
  return (
    <Await of={kinds}>
      {(all) => {
        const kind = all.find((each) => each.kind === chosen) ?? all[0]!;
        const values = typed[kind.kind] ?? {}, usual = freeName(kind.kind, taken);
        const add = () =>
          api.post<Pairing>("channels", { kind: kind.kind, values, name: name.trim() || usual });
        return (
          <Editor {...words} onSubmit={() => worded(add()).then(onAdded)} onClose={onClose}>
            <Select
              label={words.kind}
              value={kind.kind}
              options={all.map((each) => [each.kind, named(each.title)])}
              onValue={setChosen}
            />
            <Lines
              kind={kind}
              values={values}
              onValues={(next) => setTyped({ ...typed, [kind.kind]: next })}
            />
            <TextField
              label={words.optional(words.name)}
              hint={words.nameHint}
              placeholder={usual}
              value={name}
              onValue={setName}
            />
          </Editor>
        );
      }}
    </Await>
  );
}

export function SignIn({ channel, path, change, onClose }: Part & { onClose(): void }) {
  const kinds = useKinds(), [values, setValues] = useState(channel.options);
  return (
    <Await of={kinds}>
      {(all) => (
        <Editor
          submit={c().login.submit}
          busy={c().add.busy}
          onSubmit={() => change(api.post(`${path}/login`, { values }))}
          onClose={onClose}
        >
          <Lines kind={all.find(({ kind }) => kind === channel.kind)} values={values} onValues={setValues} />
        </Editor>
      )}
    </Await>
  );
}
