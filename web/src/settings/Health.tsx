import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { api, download } from "../api/client.ts";
import type { Finding } from "../api/types.ts";
import { ofSources } from "../chat/words.ts";
import { moment } from "../i18n/format.ts";
import { lookUp, t } from "../i18n/index.ts";
import { rewritten } from "../i18n/phrases.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { humanise } from "../ui/Fields.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Await, Busy, Problem, Sentence } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { st } from "./words.ts";

interface History {
  checks: { check: string; since: string }[];
  changes: (Finding & { time: string })[];
}

const WORST_FIRST = ["failed", "warning", "unknown", "ok"];
const ICONS = { ok: "check", warning: "alert", failed: "close", unknown: "unknown" } as const;
const SHOWN_CHANGES = 50;

export function Health() {
  const words = st().health;
  const further = useRef({});
  const saving = useTask();
  const looked = useLoad(async () => {
    const wanted = further.current;
    further.current = {}; // a reload after a lost connection must not pay for a model again
    const findings = await api.post<Finding[]>("doctor", wanted);
    return { findings, history: await api.get<History>("doctor/history").catch(() => undefined) };
  });
  const button = (label: string, wanted: object) => (
    <button
      type="button"
      disabled={looked.busy}
      onClick={() => {
        further.current = wanted;
        looked.reload();
      }}
    >
      {label}
    </button>
  );
  const save = () => saving.run(() => download("doctor/report", "gillie-report.json"));

  return (
    <Await of={looked}>
      {({ findings, history }) => (
        <>
          <Section title={summary(findings)} about={words.about}>
            <div class="actions">
              {button(words.again, {})}
              {button(words.tryModel, { model: true })}
              {button(words.tryNotice, { notice: true })}
            </div>
            {looked.busy && <Busy text={words.checking} />}
            <ul class="card rows plain">
              {findings.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state)).map(
                (finding) => {
                  const since = history?.checks.find(({ check }) => check === finding.check)?.since;
                  return (
                    <li key={finding.check} class="entry" data-check={finding.check}>
                      <Row finding={finding}>
                        {since && needsALook(finding) && words.since(moment(since))}
                      </Row>
                    </li>
                  );
                },
              )}
            </ul>
            {history && history.changes.length > 0 && (
              <Disclosure summary={words.changes}>
                <ul class="card rows plain">
                  {history.changes.slice(0, SHOWN_CHANGES).map((change) => (
                    <li key={`${change.time} ${change.check} ${change.state}`} class="entry">
                      <Row finding={change}>{moment(change.time)}</Row>
                    </li>
                  ))}
                </ul>
              </Disclosure>
            )}
          </Section>
          <Section title={words.report.title} about={words.report.about}>
            <Problem text={saving.error} />
            <div class="actions">
              <button type="button" disabled={saving.busy} onClick={save}>{words.report.save}</button>
            </div>
          </Section>
        </>
      )}
    </Await>
  );
}

const needsALook = ({ state }: Finding) => state === "failed" || state === "warning";

function summary(findings: Finding[]): string {
  const faults = findings.filter(needsALook).length;
  const unproven = findings.filter(({ state }) => state === "unknown").length;
  return faults || !unproven ? st().health.summary(faults) : st().health.unproven(unproven);
}

function Row({ finding, children }: { finding: Finding; children: ComponentChildren }) {
  const [, kind, name = ""] = finding.check.match(/^(source|mcp) (.*)/s) ?? [];
  const named = kind && st().health[kind as "source" | "mcp"](name);
  return (
    <>
      <span class="headed">
        <b>{named || (lookUp(t().checks, finding.check) ?? humanise(finding.check))}</b>
        <span class="badge" data-state={finding.state}>
          <Icon name={ICONS[finding.state]} />
          {st().health.states[finding.state]}
        </span>
      </span>
      <small>
        <Sentence text={rewritten(ofSources(finding.detail), st().health.findings)} />
      </small>
      {children && <small>{children}</small>}
    </>
  );
}
