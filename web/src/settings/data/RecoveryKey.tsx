import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { useTask } from "../../state/hooks.ts";
import { CopyButton } from "../../ui/CopyButton.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { Note, Problem } from "../../ui/Note.tsx";
import { d } from "./words.ts";

/** It is fetched only when asked for, and is gone once it is hidden or the page is left. */
export function RecoveryKey({ seen, onSeen }: { seen: boolean; onSeen(): Promise<void> }) {
  const words = d().key;
  const [key, setKey] = useState("");
  const task = useTask();
  async function show() {
    setKey((await api.post<{ recovery_key: string }>("recovery-key")).recovery_key);
    await onSeen();
  }
  return (
    <>
      {!seen && <Note tone="warning" text={words.unseen} />}
      <div class="actions">
        <button type="button" aria-expanded={!!key} onClick={() => key ? setKey("") : task.run(show)}>
          <Icon name="key" />
          {key ? words.hide : words.show}
        </button>
      </div>
      <Problem text={task.error} />
      {key && (
        <div class="card recovery">
          <code>{key}</code>
          <CopyButton text={key} />
        </div>
      )}
    </>
  );
}
