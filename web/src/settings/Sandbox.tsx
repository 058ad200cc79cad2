import { daemon, refresh } from "../state/daemon.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { Problem, Sentence } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { fixedBy, save } from "./store.ts";
import { st } from "./words.ts";

export function Sandbox({ enabled }: { enabled: boolean }) {
  const words = st().sandbox;
  useLoad(refresh);
  const task = useTask();
  const { level, detail } = daemon.value!.sandbox;
  const variable = fixedBy("sandbox.enabled");
  const hint = (text: string) => (
    <p class="hint">
      <Sentence text={text} />
    </p>
  );
  return (
    <Section title={words.title}>
      <div class="card stack">
        <div class="headed">
          <b>{words.levels[level].name}</b>
          <span class="badge" data-state={level === "full" ? "ok" : "warning"}>
            {words.levels[level].badge}
          </span>
        </div>
        {hint(words.levels[level].about)}
        {enabled && level === "none" && <>{hint(detail)}{hint(words.howToGet)}</>}
        {!enabled && variable && hint(st().settings.fixed(variable))}
        {!enabled && !variable && (
          <div class="actions">
            <button
              type="button"
              disabled={task.busy}
              onClick={() => task.run(() => save("sandbox.enabled", null))}
            >
              {words.switchOn}
            </button>
          </div>
        )}
        <Problem text={task.error} />
      </div>
    </Section>
  );
}
