import type { Payloads } from "../api/events.ts";
import type { UndoStep } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Exact } from "../ui/Exact.tsx";
import { Sentence } from "../ui/Note.tsx";

const WORST_FIRST = ["failed", "conflict", "irreversible", "reversed"];

export function Outcomes({ steps }: { steps: UndoStep[] }) {
  const sorted = steps.toSorted((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome));
  return (
    <ul class="outcomes rows plain" tabIndex={0} aria-label={t().undo.outcomesLabel}>
      {sorted.map(({ target, outcome, detail }, index) => (
        <li key={index} class="row">
          <span>
            <b class="target">
              <Exact text={target} />
            </b>
            <small>
              <Sentence text={detail} />
            </small>
          </span>
          <span class="badge" data-state={outcome}>{t().undo.outcomes[outcome]}</span>
        </li>
      ))}
    </ul>
  );
}

/** The journal keeps an undo's counts and no names. */
export function Tally({ undone }: { undone: Payloads["run.undone"] }) {
  const words = t().undo;
  const counts = (["reversed", "conflicts", "irreversible", "failed"] as const)
    .filter((name) => undone[name]).map((name) => words.counts[name](undone[name]));
  return (
    <>
      <p>{counts.join(" · ")}</p>
      {undone.rescued && (
        <p class="hint">
          {words.rescued} <code>{undone.rescued}</code>
        </p>
      )}
    </>
  );
}
