import { useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { Adder, Editor } from "../../ui/Editor.tsx";
import { Check, TextField } from "../../ui/Form.tsx";
import { dotted } from "../../ui/Row.tsx";
import { Saving, useChoice } from "../controls.tsx";
import { st } from "../words.ts";
import type { Part } from "./types.ts";
import { m } from "./words.ts";

export function Keys(part: Part) {
  const { server, path, change } = part, words = m().keys;
  const hand = (real: boolean) =>
    change(api.post(`${path}/${real ? "allow" : "disallow"}`, { real_secrets: true }));
  const { task, value, onValue } = useChoice(server.real_secrets, hand);
  return (
    <>
      {server.sandboxed && <p class="hint">{words.about}</p>}
      {server.secrets.length > 0 && (
        <ul class="rows plain">
          {server.secrets.map(({ name, host, stored }) => (
            <li key={name} class="row">
              <span>
                <code>{name}</code>
                <small>
                  {dotted(stored ? words.stored : words.missing, host && st().secrets.onlyTo(host))}
                </small>
              </span>
            </li>
          ))}
        </ul>
      )}
      {server.sandboxed && server.secrets.length > 0 && (
        <Saving task={task}>
          <Check label={words.real} checked={value} onValue={onValue} />
        </Saving>
      )}
      <Adder label={words.set} icon="key">{(close) => <NewKey {...part} onClose={close} />}</Adder>
    </>
  );
}

function NewKey({ server, path, change, onClose }: Part & { onClose(): void }) {
  const words = m().keys, wanted = server.secrets.find((each) => !each.stored) ?? server.secrets[0];
  const [name, setName] = useState(wanted?.name ?? "");
  const [value, setValue] = useState(""), [host, setHost] = useState("");
  const keep = () => change(api.put(path + url`/secrets/${name.trim()}`, { value: value.trim(), host }));
  return (
    <Editor submit={t().common.save} busy={m().add.busy} onSubmit={keep} onClose={onClose}>
      <TextField
        label={words.name}
        placeholder="API_KEY"
        suggestions={server.secrets.map((each) => each.name)}
        required
        value={name}
        onValue={setName}
      />
      <TextField label={words.value} secret required value={value} onValue={setValue} />
      {server.sandboxed && <TextField {...words.host} inputMode="url" value={host} onValue={setHost} />}
    </Editor>
  );
}
