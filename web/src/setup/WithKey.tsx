import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Provider } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useTask } from "../state/hooks.ts";
import { Form, Select, TextField } from "../ui/Form.tsx";
import { Link } from "../ui/Link.tsx";
import { Problem } from "../ui/Note.tsx";
import { choose, type Endpoint, listModels, type OnChosen } from "./choose.ts";

export function WithKey({ providers, onChosen }: { providers: Provider[]; onChosen: OnChosen }) {
  const words = t().setup;
  const [id, setId] = useState("");
  const provider = providers.find((each) => each.id === id) ?? providers[0];
  if (!provider) return null;
  return (
    <>
      <Select
        label={words.provider}
        value={provider.id}
        options={providers.map((each) => [each.id, each.name])}
        onValue={setId}
      />
      {/* A form for each provider, so that a key typed for one never goes to another. */}
      <KeyForm key={provider.id} provider={provider} onChosen={onChosen} />
    </>
  );
}

function KeyForm({ provider, onChosen }: { provider: Provider; onChosen: OnChosen }) {
  const words = t().setup;
  const [key, setKey] = useState("");
  return (
    <ModelForm
      endpoint={{ provider: provider.id, api_key: key.trim() }}
      known={provider.models}
      onChosen={onChosen}
    >
      <TextField
        label={words.key}
        hint={provider.key ? words.keyKnown : words.keyHint}
        secret
        required={!provider.key}
        value={key}
        onValue={setKey}
      />
      {provider.key_url && (
        <p class="small">
          <Link to={provider.key_url}>{words.getKey(provider.name)}</Link>
        </p>
      )}
    </ModelForm>
  );
}

export function WithAddress({ onChosen }: { onChosen: OnChosen }) {
  const words = t().setup;
  const [address, setAddress] = useState("");
  const [key, setKey] = useState("");
  return (
    <ModelForm
      endpoint={{ provider: "custom", base_url: address.trim(), api_key: key.trim() }}
      known={[]}
      onChosen={onChosen}
    >
      <TextField
        label={words.address}
        hint={words.addressHint}
        required
        inputMode="url"
        value={address}
        onValue={setAddress}
      />
      <TextField label={words.optionalKey} secret value={key} onValue={setKey} />
    </ModelForm>
  );
}

interface Props {
  endpoint: Endpoint;
  known: string[];
  onChosen: OnChosen;
  children: ComponentChildren;
}

function ModelForm({ endpoint, known, onChosen, children }: Props) {
  const words = t().setup;
  const [listed, setListed] = useState<string[]>([]);
  const [name, setName] = useState(known[0] ?? "");
  const task = useTask();

  async function list() {
    const names = await listModels(endpoint);
    if (!names[0]) throw new Error(words.noModels);
    setListed(names);
    if (!names.includes(name)) setName(names[0]);
  }

  return (
    <Form onSubmit={() => task.run(() => choose(endpoint, name, onChosen))}>
      {children}
      <div class="inline">
        {listed.length
          ? (
            <Select
              label={words.model}
              value={name}
              options={listed.map((each) => [each, each])}
              onValue={setName}
            />
          )
          : <TextField label={words.model} required suggestions={known} value={name} onValue={setName} />}
        <button type="button" disabled={task.busy} onClick={() => task.run(list)}>{words.list}</button>
      </div>
      <Problem text={task.error} />
      <div class="actions">
        <button type="submit" class="primary" disabled={task.busy}>
          {task.busy ? words.trying : words.use}
        </button>
      </div>
    </Form>
  );
}
