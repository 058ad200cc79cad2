import { api } from "../api/client.ts";
import type { Finding } from "../api/types.ts";
import { lookUp, t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { humanise } from "../ui/Fields.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Await, Sentence } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";

const WORST_FIRST = ["failed", "warning", "ok"];
const ICONS = { ok: "check", warning: "alert", failed: "close" } as const;

export function Health() {
  const words = t().health;
  const findings = useLoad(() => api.get<Finding[]>("doctor"));
  return (
    <Await of={findings}>
      {(list) => (
        <Section title={words.summary(list.filter(({ state }) => state !== "ok").length)} about={words.about}>
          <ul class="card rows plain">
            {list.toSorted((a, b) =>
              WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state)
            ).map((finding) => (
              <li key={finding.check} class="row">
                <span>
                  <b>{lookUp(t().checks, finding.check) ?? humanise(finding.check)}</b>
                  <small>
                    <Sentence text={finding.detail} />
                  </small>
                </span>
                <span class="badge" data-state={finding.state}>
                  <Icon name={ICONS[finding.state]} />
                  {words.states[finding.state]}
                </span>
              </li>
            ))}
          </ul>
          <div class="actions">
            <button type="button" disabled={findings.busy} onClick={findings.reload}>{words.again}</button>
          </div>
        </Section>
      )}
    </Await>
  );
}
