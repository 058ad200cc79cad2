import type { Settings } from "../api/types.ts";
import { count, dollars } from "../i18n/format.ts";
import { daemon, refresh } from "../state/daemon.ts";
import { useLoad } from "../state/hooks.ts";
import { positive } from "../ui/numbers.ts";
import { Section } from "../ui/Page.tsx";
import { TextSetting } from "./controls.tsx";
import { st } from "./words.ts";

export function Limits({ settings: { limits, background } }: { settings: Settings }) {
  const words = st().limits;
  useLoad(refresh);
  const spent = daemon.value!.spent_today;
  const field = (name: string, label: string, value: number) => (
    <TextSetting
      key={name}
      name={name}
      label={label}
      inputMode="decimal"
      value={value < 10_000 ? String(value) : count(value)}
      parse={positive}
    />
  );
  const fields = (...names: (keyof typeof limits)[]) => (
    <div class="grid">{names.map((name) => field(`limits.${name}`, words.names[name], limits[name]))}</div>
  );
  return (
    <>
      <Section title={words.spending} about={words.spendingAbout}>
        <div class="card stack">
          <p>
            <span class="figure">{dollars(spent)}</span>{" "}
            <span class="muted">{words.today(dollars(limits.day_dollars))}</span>
          </p>
          <progress aria-label={words.spending} value={spent} max={limits.day_dollars} />
        </div>
        {fields("day_dollars", "run_dollars")}
      </Section>
      <Section title={words.work} about={words.workAbout}>
        {fields("steps", "repeats", "run_tokens", "command_seconds")}
      </Section>
      <Section title={words.background} about={words.backgroundAbout}>
        <div class="grid">
          {(["day_dollars", "day_runs", "at_once", "task_dollars"] as const)
            .map((name) => field(`background.${name}`, words.unwatched[name], background[name]))}
        </div>
      </Section>
      <Section title={words.time} about={words.timeAbout}>
        {fields("approval_hours", "quiet_minutes")}
      </Section>
    </>
  );
}
