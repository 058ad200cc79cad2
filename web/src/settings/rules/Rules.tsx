import { useId, useRef } from "preact/hooks";
import { api } from "../../api/client.ts";
import type { Rule, Settings, Tool } from "../../api/types.ts";
import { t } from "../../i18n/index.ts";
import { useLoad, useTask } from "../../state/hooks.ts";
import { Adder, useOpener } from "../../ui/Editor.tsx";
import { Fields } from "../../ui/Fields.tsx";
import { Await, Note, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { fixedBy } from "../store.ts";
import { st } from "../words.ts";
import { BLANK, replaceRule, toolsName } from "./editing.ts";
import { RuleForm } from "./RuleForm.tsx";
import { Trial } from "./Trial.tsx";

export function Rules({ settings }: { settings: Settings }) {
  const words = st().ownRules;
  const loaded = useLoad(() => api.get<Tool[]>("tools"));
  const { rules } = settings.policy;
  const keys = useKeys(rules);
  const variable = fixedBy("policy.rules");
  return (
    <Await of={loaded}>
      {(tools) => (
        <>
          <Section title={words.title} about={words.about}>
            {!rules.length ? <p class="empty">{words.empty}</p> : (
              <ul class="card rows plain">
                {rules.map((rule, index) => (
                  <Row key={keys[index]} rule={rule} tools={tools} fixed={!!variable} />
                ))}
              </ul>
            )}
            {variable ? <Note text={st().settings.fixed(variable)} /> : (
              <Adder label={words.add}>
                {(close) => <RuleForm rule={BLANK} tools={tools} onClose={close} />}
              </Adder>
            )}
          </Section>
          <Trial tools={tools} settings={settings} />
        </>
      )}
    </Await>
  );
}

/** A row keeps its key, and so its open form or its focus, when it is edited or another is removed. */
function useKeys(rules: Rule[]): number[] {
  const known = useRef({ rows: [] as { text: string; key: number }[], next: 0 }).current;
  const texts = rules.map((rule) => JSON.stringify(rule));
  const free = new Set(known.rows);
  const take = (row?: { key: number; text: string }) => row && free.delete(row) ? row.key : undefined;
  const same = texts.map((text) => take([...free].find((row) => row.text === text)));
  const keys = same.map((key, index) => key ?? take(known.rows[index]) ?? known.next++);
  known.rows = keys.map((key, index) => ({ key, text: texts[index]! }));
  return keys;
}

function Row({ rule, tools, fixed }: { rule: Rule; tools: Tool[]; fixed: boolean }) {
  const words = st().ownRules;
  const id = useId();
  const { open, button, show, close } = useOpener();
  const task = useTask();
  if (open) {
    return (
      <li class="entry">
        <RuleForm rule={rule} tools={tools} onClose={close} />
      </li>
    );
  }
  const remove = () => task.run(() => replaceRule(rule));
  return (
    <li class="entry">
      <div class="headed" id={id}>
        <b>{toolsName(rule.tool)}</b>
        <span class="badge" data-state={rule.decision}>{words.decisions[rule.decision]}</span>
      </div>
      {Object.keys(rule.arguments).length
        ? (
          <dl class="facts">
            <Fields values={rule.arguments} />
          </dl>
        )
        : <p class="hint">{words.everyCall}</p>}
      {rule.reason && <p class="hint">{t().common.quoted(rule.reason)}</p>}
      <Problem text={task.error} />
      {!fixed && (
        <div class="actions">
          <button type="button" class="small" aria-describedby={id} ref={button} onClick={show}>
            {words.edit}
          </button>
          <button
            type="button"
            class="small"
            aria-describedby={id}
            disabled={task.busy}
            onClick={remove}
          >
            {t().common.remove}
          </button>
        </div>
      )}
    </li>
  );
}
