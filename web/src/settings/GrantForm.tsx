import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import { Editor } from "../ui/Editor.tsx";
import { Select, TextField } from "../ui/Form.tsx";
import { type Hours, Lifetime } from "../ui/Lifetime.tsx";
import { st } from "./words.ts";

const KINDS = ["read", "write", "fetch", "send"] as const;
type Kind = typeof KINDS[number];

export function GrantForm({ onGiven, onClose }: { onGiven(): Promise<void>; onClose(): void }) {
  const words = st().advance;
  const [kind, setKind] = useState<Kind>("read");
  const [target, setTarget] = useState("");
  const [hours, setHours] = useState<Hours>(null);
  const field = kind === "read" || kind === "write" ? words.folder : words.site;
  const give = () => api.post("grants", { kind, target: target.trim(), hours }).then(onGiven);
  return (
    <Editor submit={words.submit} onSubmit={give} onClose={onClose}>
      <Select<Kind>
        label={words.kind}
        value={kind}
        options={KINDS.map((each) => [each, words.kinds[each]])}
        onValue={setKind}
      />
      <TextField {...field} required value={target} onValue={setTarget} />
      <Lifetime hours={hours} onHours={setHours} />
    </Editor>
  );
}
