// The two ways in: an account at a relay, or a code from a device that has one.

import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { Adder, Editor } from "../../ui/Editor.tsx";
import { TextField } from "../../ui/Form.tsx";
import { Section } from "../../ui/Page.tsx";
import { d, worded } from "./words.ts";

export function Unpaired() {
  const words = d().start;
  return (
    <>
      <p class="hint">{words.about}</p>
      <Join />
      <Section title={words.title} about={words.relayAbout}>
        <Adder label={words.open}>{(close) => <AccountForm onClose={close} />}</Adder>
      </Section>
    </>
  );
}

function AccountForm({ onClose }: { onClose(): void }) {
  const words = d().start;
  const [relay, setRelay] = useState(""), [token, setToken] = useState(""), [name, setName] = useState("");
  const open = () => worded(api.post("devices/account", { relay, token, name: name.trim() }));
  return (
    <Editor submit={words.submit} busy={words.busy} onSubmit={open} onClose={onClose}>
      <TextField
        label={words.relay}
        placeholder="https://relay.example.org"
        inputMode="url"
        required
        value={relay}
        onValue={setRelay}
      />
      <TextField label={words.token} hint={words.tokenHint} secret value={token} onValue={setToken} />
      <TextField label={words.name} hint={words.nameHint} value={name} onValue={setName} />
    </Editor>
  );
}

export function Join() {
  const words = d().join;
  return (
    <Section title={words.title} about={words.about}>
      <Adder label={words.open} icon="key">{(close) => <JoinForm onClose={close} />}</Adder>
    </Section>
  );
}

function JoinForm({ onClose }: { onClose(): void }) {
  const words = d().join, start = d().start;
  const [code, setCode] = useState(""), [name, setName] = useState("");
  const join = () => worded(api.post("devices/join", { code, name: name.trim() }));
  return (
    <Editor submit={words.submit} busy={start.busy} onSubmit={join} onClose={onClose}>
      <TextField label={words.code} hint={words.codeHint} required value={code} onValue={setCode} />
      <TextField label={start.name} hint={start.nameHint} value={name} onValue={setName} />
    </Editor>
  );
}
