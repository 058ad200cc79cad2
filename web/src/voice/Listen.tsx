import { useEffect, useRef } from "preact/hooks";
import type { JournalEvent } from "../api/events.ts";
import { t } from "../i18n/index.ts";
import { daemon } from "../state/daemon.ts";
import { Check } from "../ui/Form.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Problem } from "../ui/Note.tsx";
import { aloud, failure, hush, read, reading, toggle } from "./speaking.ts";

const speaks = () => !!daemon.value?.voice?.speaks;

export function Listen({ id, text, label }: { id: string; text?: string; label?: string }) {
  if (!speaks()) return null;
  const now = reading.value === id, name = now ? t().voice.stopReading : label ?? t().voice.read;
  return (
    <div class="listen">
      <button
        type="button"
        class={label ? "" : "quiet small"}
        aria-label={name}
        title={name}
        onClick={() => toggle(id, text)}
      >
        <Icon name={now ? "stop" : "speaker"} />
        {label && name}
      </button>
      <Problem text={failure.value.id === id ? failure.value.text : ""} />
    </div>
  );
}

export function AloudSwitch() {
  if (!speaks()) return null;
  return <Check label={t().voice.aloud} checked={aloud.value} onValue={(on) => aloud.value = on} />;
}

/** Not what the model says on its way to a call. */
function isForTheOwner(event: JournalEvent): boolean {
  if (event.type === "call.receipt") return !!event.data?.question;
  const message = event.type === "model.replied" && event.data?.message;
  return !!message && !!message.text.trim() && !message.calls.length;
}

/** Reads what arrives while the conversation is in view, and never its history. */
export function ReadsAloud({ events }: { events: JournalEvent[] }) {
  const last = events.at(-1)?.position ?? 0, known = useRef(last);
  useEffect(() => {
    const fresh = events.filter((event) => event.position > known.current);
    known.current = Math.max(known.current, last);
    if (!aloud.value || !speaks() || document.hidden) return;
    if (fresh.some(({ type }) => type === "owner.message")) hush();
    const latest = fresh.findLast(isForTheOwner);
    if (latest) read(latest.id);
  }, [last]);
  useEffect(() => hush, []);
  return null;
}
