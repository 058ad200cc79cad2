// The daemon holds the import, so a reload or another tab finds it where it stands.

import { useEffect, useRef } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { useEvery, useLoad, useTask } from "../../state/hooks.ts";
import { Await, Problem } from "../../ui/Note.tsx";
import { at } from "../addresses.ts";
import type { Import, Imports } from "../types.ts";
import { l } from "../words.ts";
import { ImportForm } from "./ImportForm.tsx";
import { bringsAnything, Summary } from "./Summary.tsx";

const POLL_MS = 500;

export function ImportPage() {
  const loaded = useLoad(() => api.get<Imports>("imports"));
  const state = loaded.value?.current?.state;
  useEvery(POLL_MS, state === "reading" || state === "importing", () => loaded.busy || loaded.reload());
  return (
    <Await of={loaded}>
      {({ kinds, current }) => (
        <>
          {current?.state === "failed" && <Problem text={current.error} />}
          {current && current.state !== "failed" && <Underway job={current} onChange={loaded.reload} />}
          {/* It stays, so that after a failure or a no it is as it was filled in. */}
          <div hidden={!!current && current.state !== "failed"}>
            <ImportForm kinds={kinds} onBegun={loaded.reload} />
          </div>
        </>
      )}
    </Await>
  );
}

function Underway({ job, onChange }: { job: Import; onChange(): Promise<void> }) {
  const words = l().importing, { id, state, report } = job;
  const task = useTask();
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current!.focus(), [state]);
  const button = (name: string, send: () => Promise<unknown>, look?: string) => (
    <button
      type="button"
      class={look}
      disabled={task.busy}
      onClick={() => task.run(() => send().finally(onChange))}
    >
      {name}
    </button>
  );
  const discard = (name: string) => button(name, () => api.delete(url`imports/${id}`));
  const offered = state === "ready" && bringsAnything(report!);
  return (
    <>
      <div>
        <h2 class="summary" ref={heading} tabIndex={-1}>{words.states[state]}</h2>
        <p class="hint">{l().kinds[job.kind].name} · {job.name}</p>
      </div>
      {report
        ? <Summary report={report} done={state === "done"} />
        : <progress aria-label={words.states[state]} value={job.progress} max={1} />}
      {state === "importing" && <p class="hint">{words.goesOn}</p>}
      {state === "done" && report!.facts > 0 && job.kind !== "gillie" && (
        <p>
          {words.unconfirmed} <a href={at("review")}>{words.toReview}</a>
        </p>
      )}
      <Problem text={task.error} />
      <div class="actions">
        {offered && button(words.start, () => api.post(url`imports/${id}/start`), "primary")}
        {discard(state === "importing" ? words.stop : offered || !report ? t().common.cancel : words.another)}
      </div>
    </>
  );
}
