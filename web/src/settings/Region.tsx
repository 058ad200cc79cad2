import type { Settings } from "../api/types.ts";
import { chosenLanguage, DICTIONARIES, type Language } from "../i18n/index.ts";
import { daemon } from "../state/daemon.ts";
import { Choice, Select } from "../ui/Form.tsx";
import { Saving, useChoice } from "./controls.tsx";
import { fixedBy, save } from "./store.ts";
import { st } from "./words.ts";

export function Languages() {
  const words = st().region;
  const languages = (Object.keys(DICTIONARIES) as Language[]).map((value) => ({
    value,
    name: DICTIONARIES[value].name,
  }));
  return (
    <Choice<Language | "">
      label={words.language}
      value={chosenLanguage.value}
      options={[{ value: "", name: words.automatic }, ...languages]}
      onValue={(value) => chosenLanguage.value = value}
    />
  );
}

export function Region({ settings }: { settings: Settings }) {
  const words = st().region;
  const { task, ...zone } = useChoice(settings.timezone, (name) => save("timezone", name || null));
  const zones = [...new Set([...Intl.supportedValuesOf("timeZone"), "UTC", daemon.value!.timezone])].sort();
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <>
      <Languages />
      <Saving task={task} name="timezone">
        <Select
          {...zone}
          label={words.zone}
          hint={words.zoneHint(daemon.value!.timezone)}
          options={[
            ["", words.computersZone],
            ...zones.map((name) => [name, name.replaceAll("_", " ")] as const),
          ]}
          disabled={!!fixedBy("timezone")}
        />
      </Saving>
      {here !== daemon.value!.timezone && !fixedBy("timezone") && (
        <div class="actions">
          <button type="button" class="small" onClick={() => zone.onValue(here)}>
            {words.useDevices(here)}
          </button>
        </div>
      )}
    </>
  );
}
