import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { type Loaded, useLoad, useTask } from "../../state/hooks.ts";
import { Confirmed } from "../../ui/Confirmed.tsx";
import { Exact } from "../../ui/Exact.tsx";
import { Form, TextField } from "../../ui/Form.tsx";
import { Await, Note, Problem } from "../../ui/Note.tsx";
import { Things } from "./Things.tsx";
import { h, translated } from "./words.ts";

interface Standing {
  url: string;
  state: "off" | "ok" | "failed";
  detail: string;
  version: string;
  entities: number;
}

export function Home() {
  const loaded = useLoad(() => api.get<Standing>("home"));
  return (
    <>
      <p class="hint">{h().about}</p>
      <Await of={loaded}>
        {(standing) => (
          <>
            <Connection standing={standing} loaded={loaded} />
            {standing.state === "ok" ? <Things /> : <Connect known={standing.url} onDone={loaded.reload} />}
          </>
        )}
      </Await>
    </>
  );
}

function Connection({ standing, loaded }: { standing: Standing; loaded: Loaded<Standing> }) {
  const words = h(), { url, state } = standing;
  if (state === "off") return null;
  return (
    <div class="card stack">
      <div class="headed">
        <b>
          <Exact text={url.replace(/^https?:\/\//, "")} />
        </b>
        <span class="badge" data-state={state}>{words.states[state]}</span>
      </div>
      {state === "ok"
        ? <p class="hint">{words.found(standing.version, standing.entities)}</p>
        : <Note tone="problem" text={translated(standing.detail)} />}
      <div class="actions">
        {state === "failed" && (
          <button type="button" class="small" disabled={loaded.busy} onClick={loaded.reload}>
            {words.again}
          </button>
        )}
        <Confirmed
          label={words.disconnect}
          question={words.question}
          confirm={words.confirm}
          onConfirm={() => api.delete("home").then(loaded.reload)}
        />
      </div>
    </div>
  );
}

function Connect({ known, onDone }: { known: string; onDone(): Promise<void> }) {
  const words = h(), task = useTask();
  const [url, setUrl] = useState(known), [token, setToken] = useState("");
  return (
    <Form
      kind="card stack"
      onSubmit={() => task.run(() => api.put("home", { url, token }).then(onDone))}
    >
      <TextField
        required
        label={words.address}
        hint={words.addressHint}
        placeholder="http://homeassistant.local:8123"
        inputMode="url"
        value={url}
        onValue={setUrl}
      />
      <TextField
        required
        secret
        label={words.token}
        hint={words.tokenHint}
        value={token}
        onValue={setToken}
      />
      <Problem text={translated(task.error)} />
      <div class="actions">
        <button type="submit" class="primary" disabled={task.busy}>{words.connect}</button>
      </div>
    </Form>
  );
}
