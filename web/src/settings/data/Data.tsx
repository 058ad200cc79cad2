import { api } from "../../api/client.ts";
import type { Backups, Settings } from "../../api/types.ts";
import { useLoad } from "../../state/hooks.ts";
import { link } from "../../state/route.ts";
import { Await, Sentence } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { CheckSetting, TextSetting } from "../controls.tsx";
import { BackupList } from "./BackupList.tsx";
import { RecoveryKey } from "./RecoveryKey.tsx";
import { d } from "./words.ts";

const PERIODS = ["tool_results_days", "screenshots_days", "caches_days"] as const;

function days(text: string): number {
  const plain = text.normalize("NFKC");
  if (!/^\d+(\.\d+)?$/.test(plain)) throw new Error(d().retention.notDays);
  return Number(plain);
}

export function Data({ settings: { backups, memory, retention } }: { settings: Settings }) {
  const words = d();
  const loaded = useLoad(() => api.get<Backups>("backups"));
  return (
    <Await of={loaded}>
      {(shelf) => (
        <>
          <Section title={words.backups.title} about={words.backups.about}>
            <BackupList shelf={shelf} onChange={loaded.reload} />
            <CheckSetting name="backups.daily" label={words.backups.daily} value={backups.daily} />
            <p class="hint">
              <Sentence text={words.backups.restoring} />
            </p>
          </Section>
          <Section title={words.key.title} about={words.key.about}>
            <RecoveryKey seen={shelf.key_shown} onSeen={loaded.reload} />
          </Section>
          <Section title={words.learning.title} about={words.learning.about}>
            <CheckSetting name="memory.learn" label={words.learning.label} value={memory.learn} />
          </Section>
          <Section title={words.retention.title} about={words.retention.about}>
            <div class="grid">
              {PERIODS.map((name) => (
                <TextSetting
                  key={name}
                  name={`retention.${name}`}
                  label={words.retention.names[name]}
                  inputMode="numeric"
                  value={String(retention[name])}
                  parse={days}
                />
              ))}
            </div>
          </Section>
          <Section
            title={words.encryption.title}
            about={shelf.encrypted ? words.encryption.on : words.encryption.off}
          >
            {shelf.encrypted && shelf.key_place === "file" && <p class="hint">{words.encryption.keyBeside}
            </p>}
          </Section>
          <Section title={words.moving.title}>
            <a href={link("library", "import")}>{words.moving.in}</a>
            <a href={link("library", "export")}>{words.moving.out}</a>
          </Section>
        </>
      )}
    </Await>
  );
}
