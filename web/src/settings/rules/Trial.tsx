// Asks the Sentinel about a call that nobody makes.

import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { type Label, LABELS } from "../../api/events.ts";
import type { Explanation, Settings, Tool } from "../../api/types.ts";
import { Effects } from "../../chat/Effects.tsx";
import { reachOf, reasonOf, toolName } from "../../chat/words.ts";
import { t } from "../../i18n/index.ts";
import { useLoad } from "../../state/hooks.ts";
import { Exact } from "../../ui/Exact.tsx";
import { Fact } from "../../ui/Fields.tsx";
import { Check, Form, Select } from "../../ui/Form.tsx";
import { Busy, Note, Problem, Sentence } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { st } from "../words.ts";
import { ArgumentFields, argumentsFrom, type Typed } from "./Arguments.tsx";

interface Call {
  tool: Tool;
  typed: Typed;
  labels: Label[];
}

export function Trial({ tools, settings }: { tools: Tool[]; settings: Settings }) {
  const words = st().trial;
  const first = tools.find((tool) => tool.name === "shell") ?? tools[0]!;
  const [call, setCall] = useState<Call>({ tool: first, typed: {}, labels: [] });
  const [asked, setAsked] = useState(0);
  function edit(part: Partial<Call>) {
    setCall((old) => ({ ...old, ...part }));
    setAsked(0); // the answer was about another call
  }
  const mark = (label: Label, on: boolean) =>
    edit({ labels: LABELS.filter((each) => each === label ? on : call.labels.includes(each)) });

  return (
    <Section title={words.title} about={words.about}>
      <Form kind="card stack trial" onSubmit={() => setAsked(asked + 1)}>
        <Select
          label={words.tool}
          value={call.tool.name}
          options={tools.map(({ name }) => [name, toolName(name)])}
          onValue={(name) => edit({ tool: tools.find((tool) => tool.name === name)! })}
        />
        <ArgumentFields tool={call.tool} typed={call.typed} onTyped={(typed) => edit({ typed })} />
        <fieldset class="group">
          <legend>{words.after}</legend>
          {LABELS.map((label) => (
            <Check
              key={label}
              label={st().labels[label]}
              checked={call.labels.includes(label)}
              onValue={(on) => mark(label, on)}
            />
          ))}
        </fieldset>
        <div class="actions">
          <button type="submit">{words.submit}</button>
        </div>
      </Form>
      <div aria-live="polite">{asked > 0 && <Answer key={asked} call={call} settings={settings} />}</div>
    </Section>
  );
}

/** It follows the settings, so the effect of a new rule shows at once. */
function Answer({ call: { tool, typed, labels }, settings }: { call: Call; settings: Settings }) {
  const { value, error } = useLoad(
    async () =>
      await api.post<Explanation>("policy/explain", {
        tool: tool.name,
        arguments: argumentsFrom(tool, typed),
        labels,
      }),
    [settings],
  );
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => frame.current?.scrollIntoView({ block: "nearest" }), [!value && !error]);
  return <div ref={frame}>{error ? <Problem text={error} /> : value ? <Verdict of={value} /> : <Busy />}
  </div>;
}

function Verdict({ of }: { of: Explanation }) {
  const words = st().trial;
  return (
    <div class="card stack verdict">
      <div class="headed">
        <b>{words.outcomes[of.decision]}</b>
        <span class="badge" data-state={of.decision}>{st().ownRules.decisions[of.decision]}</span>
      </div>
      {of.warnings.map((warning) => <Note key={warning} tone="warning" text={warning} />)}
      <dl class="facts">
        <Effects effects={of.effects} />
        <Fact name={t().call.why[of.decision]}>
          <Sentence text={reasonOf(of)} />
        </Fact>
      </dl>
      {of.would_grant.length > 0 && (
        <p class="hint">
          <Exact text={words.wouldGrant(of.would_grant.map(reachOf).join(t().common.and))} />
        </p>
      )}
    </div>
  );
}
