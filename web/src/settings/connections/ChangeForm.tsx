import { useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { isReporting, type Source } from "../../api/sources.ts";
import { span } from "../../i18n/format.ts";
import { t } from "../../i18n/index.ts";
import { Editor } from "../../ui/Editor.tsx";
import { Select, TextField } from "../../ui/Form.tsx";
import { PluginFields } from "./AddPlugin.tsx";
import { cleaned, OptionFields, optionsOf } from "./Options.tsx";
import { show, tried } from "./parts.tsx";
import type { Props } from "./Tending.tsx";
import { c } from "./words.ts";

const HOUR = 60, DAY = 24 * HOUR;
const MINUTES = {
  every_minutes: [1, 5, 15, 30, HOUR, 6 * HOUR, DAY],
  budget_minutes: [15, HOUR, 6 * HOUR, DAY, 7 * DAY, 35 * DAY, 100 * DAY, 365 * DAY],
};

export function ChangeForm({ source, onClose }: Props) {
  const words = c(), { name, location, every_minutes, budget_minutes } = source;
  const [before] = useState({ name, location, every_minutes, budget_minutes });
  const [draft, setDraft] = useState(before);
  const [options, setOptions] = useState(source.options);
  const remote = !isReporting(source.kind) && location.includes("://");

  async function save() {
    const differing = (now: object, old: Record<string, unknown>) =>
      Object.fromEntries(Object.entries(now).filter(([key, value]) => value !== (old[key] ?? "")));
    const changes = {
      ...differing(draft, before),
      options: differing(source.kind === "plugin" ? options : cleaned(options), source.options),
    };
    // Its page is found by its name, so the address changes before the list does.
    await tried(api.patch<Source>(url`sources/${name}`, changes).then((saved) => show(saved.name)));
  }

  const text = (key: "name" | "location") => ({
    value: draft[key],
    onValue: (value: string) => setDraft({ ...draft, [key]: value }),
  });
  return (
    <Editor submit={t().common.save} busy={words.trying} onSubmit={save} onClose={onClose}>
      <TextField label={words.name.label} required {...text("name")} />
      {!remote && !source.uploaded && !isReporting(source.kind) && (
        <TextField label={words.path("").label} required {...text("location")} />
      )}
      <OptionFields names={optionsOf(source.kind, remote)} values={options} onValues={setOptions} />
      {source.kind === "plugin" && <PluginFields plugin={location} values={options} onValues={setOptions} />}
      <div class="grid">
        {(["every_minutes", "budget_minutes"] as const).map((key) => (
          <Select
            key={key}
            label={words.minutes[key]}
            value={String(draft[key])}
            options={[...new Set([...MINUTES[key], before[key]])].sort((a, b) => a - b).map((
              each,
            ) => [String(each), span(each)])}
            onValue={(value) => setDraft({ ...draft, [key]: Number(value) })}
          />
        ))}
      </div>
    </Editor>
  );
}
