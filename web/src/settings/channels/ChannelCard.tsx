import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { moment } from "../../i18n/format.ts";
import { t } from "../../i18n/index.ts";
import { useTask } from "../../state/hooks.ts";
import { relayed } from "../../state/relayed.ts";
import { Confirmed } from "../../ui/Confirmed.tsx";
import { useOpener } from "../../ui/Editor.tsx";
import { Exact } from "../../ui/Exact.tsx";
import { Check } from "../../ui/Form.tsx";
import { Busy, Note, Problem } from "../../ui/Note.tsx";
import { dotted } from "../../ui/Row.tsx";
import { Saving, useChoice } from "../controls.tsx";
import { SignIn } from "./Forms.tsx";
import { Groups } from "./Groups.tsx";
import { Owners } from "./Owners.tsx";
import type { Pairing, Part } from "./types.ts";
import { c, named, said, worded } from "./words.ts";

interface Result {
  to: string;
  state: string;
  detail: string;
}

export function ChannelCard({ first, ...part }: Part & { first?: Pairing }) {
  const words = c(), { name, title, identity, state, cause, detail, polled } = part.channel;
  const unpaired = cause === "missing", troubled = !unpaired && (state === "warning" || state === "failed");
  return (
    <section class="card stack channel" aria-label={name}>
      <div class="headed">
        <h2>{name}</h2>
        <span class="badge" data-state={state}>{unpaired ? words.unpaired : words.states[state]}</span>
      </div>
      <p class="hint">
        <Exact text={dotted(named(title), identity, troubled && polled && words.heard(moment(polled)))} />
      </p>
      {troubled && (
        <Note tone={state === "failed" ? "problem" : "warning"} role="status" text={said(detail)} />
      )}
      <Owners {...part} first={first} />
      <div class="stack channel-part">
        <Switch {...part} field="notify" label={words.notify} />
        {part.channel.can_approve
          ? <Switch {...part} field="may_approve" label={words.approve} />
          : <p class="hint">{words.neverApproves}</p>}
      </div>
      <Groups {...part} />
      <Actions {...part} />
    </section>
  );
}

function Switch(
  { channel, path, change, field, label }: Part & { field: "notify" | "may_approve"; label: string },
) {
  const { task, value, onValue } = useChoice(
    channel[field],
    (next) => change(api.patch(path, { [field]: next })),
  );
  return (
    <Saving task={task}>
      <Check label={label} checked={value} disabled={!!relayed.value} onValue={onValue} />
    </Saving>
  );
}

function Actions(part: Part) {
  const words = c(), { channel, path, change } = part, task = useTask(), login = useOpener();
  const [results, setResults] = useState<Result[]>([]);
  async function test() {
    setResults([]);
    setResults(await worded(api.post<Result[]>(`${path}/test`)));
  }
  return (
    <div class="stack channel-part">
      {results.map(({ to, state, detail }) => (
        <Note
          key={to}
          role="status"
          tone={state === "delivered" ? "notice" : "problem"}
          text={`${words.test[state === "delivered" || state === "unknown" ? state : "failed"](to)} ${
            said(detail)
          }`}
        />
      ))}
      <Problem text={task.error} />
      <div class="actions">
        <button
          type="button"
          class="small"
          disabled={task.busy || !channel.paired.length}
          onClick={() => task.run(test)}
        >
          {words.test.label}
        </button>
        {!relayed.value && (
          <>
            {login.open
              ? (
                <div class="card">
                  <SignIn {...part} onClose={login.close} />
                </div>
              )
              : (
                <button
                  type="button"
                  class={channel.cause === "unauthorized" ? "small primary" : "small"}
                  ref={login.button}
                  onClick={login.show}
                >
                  {words.login.label}
                </button>
              )}
            <Confirmed
              label={t().common.remove}
              about={channel.name}
              question={words.remove(channel.name)}
              confirm={t().common.remove}
              onConfirm={() => change(api.delete(path))}
            />
          </>
        )}
        {task.busy && <Busy text={words.test.busy} />}
      </div>
    </div>
  );
}
