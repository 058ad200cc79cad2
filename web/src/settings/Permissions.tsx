import { api } from "../api/client.ts";
import type { Policy, Settings, Tool } from "../api/types.ts";
import { toolName } from "../chat/words.ts";
import { lookUp, t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { link } from "../state/route.ts";
import { Select } from "../ui/Form.tsx";
import { Await } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { ChoiceSetting, Saving, useChoice } from "./controls.tsx";
import { Grants } from "./Grants.tsx";
import { matches } from "./patterns.ts";
import { Sandbox } from "./Sandbox.tsx";
import { change, fixedBy } from "./store.ts";
import { st } from "./words.ts";

// In the order in which the Sentinel reads them.
const LISTS = ["disabled", "always_ask", "always_allow"] as const;
const STANCES = ["default", "always_ask", "always_allow", "disabled"] as const;
type Stance = typeof STANCES[number];

export function Permissions({ settings }: { settings: Settings }) {
  const words = st().permissions;
  const tools = useLoad(() => api.get<Tool[]>("tools"));
  return (
    <>
      <ChoiceSetting name="mode" label={words.mode} value={settings.mode} words={words.modes} />
      <Sandbox enabled={settings.sandbox.enabled} />
      <Section title={words.grants} about={words.grantsAbout}>
        <Grants />
      </Section>
      <Section title={words.tools} about={words.toolsAbout}>
        <Await of={tools}>
          {(list) => (
            <div class="card rows tools">
              {list.map((tool) => <ToolStance key={tool.name} tool={tool} policy={settings.policy} />)}
            </div>
          )}
        </Await>
        <p class="hint">
          {words.finer} <a href={link("settings", "rules")}>{words.toRules}</a>
        </p>
      </Section>
    </>
  );
}

function ToolStance({ tool: { name, description }, policy }: { tool: Tool; policy: Policy }) {
  const words = st().permissions;
  const list = LISTS.find((each) => policy[each].some((pattern) => matches(name, pattern)));
  // A pattern stands for other tools too, so it cannot be changed for this one alone.
  const pattern = list && policy[list].find((each) => each !== name && matches(name, each));
  const fixed = LISTS.map((each) => `policy.${each}`).find(fixedBy);

  const store = (stance: Stance) =>
    change((current) =>
      Object.fromEntries(LISTS.map((each) => {
        const others = current.policy[each].filter((other) => other !== name);
        return [`policy.${each}`, each === stance ? [...others, name] : others];
      }))
    );
  const { task, ...choice } = useChoice<Stance>(list ?? "default", store);

  return (
    <Saving task={task} name={fixed}>
      <Select
        {...choice}
        label={toolName(name)}
        hint={pattern ? words.byPattern(pattern) : lookUp(t().tools, name)?.about ?? description}
        options={STANCES.map((stance) => [stance, words.stances[stance]])}
        disabled={!!(pattern || fixed)}
      />
    </Saving>
  );
}
