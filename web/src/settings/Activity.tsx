import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { api, url } from "../api/client.ts";
import type { Run } from "../api/types.ts";
import { runnerOf } from "../chat/words.ts";
import { clock, day, dollars, duration } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { conversations, MAIN } from "../state/daemon.ts";
import { onDevice } from "../state/devices.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { link, replayLink } from "../state/route.ts";
import { Await, Problem } from "../ui/Note.tsx";
import { requestOf } from "./requests.ts";
import { st } from "./words.ts";

const PAGE = 30;

export function Activity() {
  const words = st().activity;
  // The conversations are fetched anew whenever a run starts or ends.
  const newest = useLoad(() => api.get<Run[]>(`runs?limit=${PAGE}`), [conversations.value]);
  const [browsed, setBrowsed] = useState({ runs: [] as Run[], complete: false });
  const task = useTask();

  async function older(shown: Run[]) {
    const page = await api.get<Run[]>(url`runs?limit=${PAGE}&before=${shown.at(-1)!.position}`);
    setBrowsed({ runs: [...shown, ...page], complete: page.length < PAGE });
  }

  return (
    <Await of={newest}>
      {(first) => {
        if (!first.length) {
          return (
            <p class="empty">
              {words.empty} <a href={link("chat")}>{words.toChat}</a>
            </p>
          );
        }
        const runs = [...first, ...browsed.runs.filter((run) => run.position < first.at(-1)!.position)];
        return (
          <>
            {[...new Set(runs.map((run) => day(run.started)))].map((date) => (
              <Fragment key={date}>
                <h2 class="eyebrow">{date}</h2>
                <ul class="card rows plain">
                  {runs.filter((run) => day(run.started) === date).map((run) => (
                    <Row
                      key={run.id}
                      run={run}
                    />
                  ))}
                </ul>
              </Fragment>
            ))}
            <Problem text={task.error} />
            {first.length === PAGE && !browsed.complete && (
              <button
                type="button"
                disabled={task.busy}
                onClick={() => task.run(() => older(runs))}
              >
                {words.older}
              </button>
            )}
          </>
        );
      }}
    </Await>
  );
}

function Row({ run }: { run: Run }) {
  const words = st().activity;
  const unwell = (["failed", "denied", "unknown"] as const).map((outcome) => {
    const calls = run.receipts.filter((receipt) => receipt.outcome === outcome && !receipt.asked).length;
    return calls && words.outcomes[outcome](calls);
  });
  const facts = [
    clock(run.started),
    run.device && onDevice(run.device),
    run.conversation !== MAIN && runnerOf(run),
    run.receipts.length && words.calls(run.receipts.length),
    ...unwell,
    run.undo === "available" && words.canUndo,
    run.seconds && duration(run.seconds),
    run.cost && dollars(run.cost),
  ];
  return (
    <li>
      <a class="row" href={replayLink(run.id)}>
        <span>
          <b class="title">{requestOf(run)}</b>
          <small>{facts.filter(Boolean).join(" · ")}</small>
        </span>
        {run.undo === "done"
          ? <span class="badge" data-state="undone">{t().undo.done}</span>
          : <span class="badge" data-state={run.status}>{t().runs[run.status]}</span>}
      </a>
    </li>
  );
}
