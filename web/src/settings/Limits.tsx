import type { Settings } from "../api/types.ts";
import { count, dollars } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { daemon, refresh } from "../state/daemon.ts";
import { useLoad } from "../state/hooks.ts";
import { Section } from "../ui/Page.tsx";
import { TextSetting } from "./controls.tsx";

function positive(text: string): number {
  // Commas part thousands where they come before three digits; otherwise one is a decimal point.
  const plain = text.normalize("NFKC").replace(/[\s$]/g, "");
  const value = Number(
    /^[1-9]\d*(,\d{3})+(\.\d+)?$/.test(plain) ? plain.replaceAll(",", "") : plain.replace(",", "."),
  );
  if (!(Number.isFinite(value) && value > 0)) throw new Error(t().limits.notANumber);
  return value;
}

export function Limits({ settings: { limits } }: { settings: Settings }) {
  const words = t().limits;
  useLoad(refresh);
  const spent = daemon.value!.spent_today;
  const fields = (...names: (keyof typeof limits)[]) => (
    <div class="grid">
      {names.map((name) => (
        <TextSetting
          key={name}
          name={`limits.${name}`}
          label={words.names[name]}
          inputMode="decimal"
          value={limits[name] < 10_000 ? String(limits[name]) : count(limits[name])}
          parse={positive}
        />
      ))}
    </div>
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
      <Section title={words.time} about={words.timeAbout}>
        {fields("approval_hours", "quiet_minutes")}
      </Section>
    </>
  );
}
