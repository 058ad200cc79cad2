import { useState } from "preact/hooks";
import type { Rule, Tool } from "../../api/types.ts";
import { lookUp, t } from "../../i18n/index.ts";
import { Editor } from "../../ui/Editor.tsx";
import { fieldName } from "../../ui/Fields.tsx";
import { Select, TextField } from "../../ui/Form.tsx";
import { Note } from "../../ui/Note.tsx";
import { st } from "../words.ts";
import { ANY_TOOL, argumentsOf, patternFor, replaceRule, toolsName } from "./editing.ts";

const DECISIONS = ["ask", "deny", "allow"] as const;

export function RuleForm({ rule, tools, onClose }: { rule: Rule; tools: Tool[]; onClose(): void }) {
  const words = st().ownRules;
  const [draft, setDraft] = useState(rule);
  const edit = (part: Partial<Rule>) => setDraft((old) => ({ ...old, ...part }));
  const patterns = new Set([ANY_TOOL, ...tools.map((tool) => tool.name), rule.tool]);
  // What is filled in stays in sight under any tool: dropping a condition would widen the rule.
  const names = [...new Set([...argumentsOf(draft.tool, tools), ...Object.keys(draft.arguments)])];
  const filled = Object.entries(draft.arguments).filter(([, text]) => text.trim());
  const schema = tools.find((tool) => tool.name === draft.tool)?.schema.properties ?? {};

  async function keep() {
    const conditions = filled.map(([name, text]) => [
      name,
      text === rule.arguments[name] ? text : patternFor(name, text.trim()),
    ]);
    await replaceRule(rule, {
      ...draft,
      arguments: Object.fromEntries(conditions),
      reason: draft.reason.trim(),
    });
  }

  return (
    <Editor submit={words.save} onSubmit={keep} onClose={onClose}>
      <div class="grid">
        <Select
          label={words.tool}
          value={draft.tool}
          options={[...patterns].map((each) => [each, toolsName(each)])}
          onValue={(tool) => edit({ tool, arguments: Object.fromEntries(filled) })}
        />
        <Select
          label={words.decision}
          value={draft.decision}
          options={DECISIONS.map((each) => [each, words.decisions[each]])}
          onValue={(decision) => edit({ decision })}
        />
      </div>
      <fieldset class="group">
        <legend>{words.when}</legend>
        <div class="stack">
          <p class="hint">{words.whenAbout}</p>
          {names.map((name) => (
            <Condition
              key={name}
              name={name}
              type={lookUp(schema, name)?.type}
              value={lookUp(draft.arguments, name) ?? ""}
              onValue={(text) => edit({ arguments: { ...draft.arguments, [name]: text } })}
            />
          ))}
        </div>
      </fieldset>
      <TextField
        label={words.reason}
        hint={words.reasonHint}
        value={draft.reason}
        onValue={(reason) => edit({ reason })}
      />
      {!filled.length && (
        <Note
          tone={draft.tool === ANY_TOOL ? "warning" : "notice"}
          text={words.noConditions(draft.tool === ANY_TOOL)}
        />
      )}
    </Editor>
  );
}

function Condition(
  { name, type, ...field }: { name: string; type?: string; value: string; onValue(text: string): void },
) {
  const words = st().ownRules;
  const label = fieldName(name);
  if (type !== "boolean") return <TextField {...field} label={label} hint={lookUp(words.examples, name)} />;
  return (
    <Select
      {...field}
      label={label}
      options={[["", words.either], ["true", t().common.yes], ["false", t().common.no]]}
    />
  );
}
