import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Download, Setup } from "../api/types.ts";
import { size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { daemon } from "../state/daemon.ts";
import { useEvery, useLoad, useTask } from "../state/hooks.ts";
import { Note, Problem } from "../ui/Note.tsx";
import type { OnChosen } from "./choose.ts";

/** A download whose end is still to be told. One that ended before the app was opened is no news. */
export const watched = signal<{ firstModel: boolean } | undefined>(undefined);
const watch = () => watched.value ??= { firstModel: !daemon.value?.model };
const unwatch = () => watched.value = undefined;

export function Local({ local, onChosen }: { local: Setup["local"]; onChosen: OnChosen }) {
  const words = t().setup.local;
  const status = useLoad(() => api.get<Download>("setup/local"));
  const download = status.value;
  const underWay = download?.state === "downloading" || download?.state === "preparing";
  const task = useTask();

  useEvery(500, underWay && !status.busy, status.reload);
  useEffect(() => {
    if (!download) return;
    if (underWay) watch();
    else if (watched.value && download.state === "done") onChosen(download.notices).finally(unwatch);
    else unwatch();
  }, [download]);

  const start = (name: string) =>
    task.run(async () => {
      await api.post("setup/local", { name });
      watch();
      await status.reload();
    });
  const interrupt = () => task.run(() => api.delete("setup/local").then(status.reload));

  const fetched = local.installed.includes(local.name);
  return (
    <section class="card stack" aria-label={words.title}>
      <div>
        <h3>{words.title}</h3>
        <p class="hint">{words.about}</p>
      </div>
      {!local.available
        ? <Note text={local.detail} />
        : underWay
        ? <Progress download={download} onStop={interrupt} />
        : (
          <div class="actions">
            {!fetched && (
              <button type="button" class="primary" disabled={task.busy} onClick={() => start("")}>
                {words.start(local.name, size(local.download_bytes))}
              </button>
            )}
            {local.installed.map((name) => (
              <button
                type="button"
                key={name}
                class={name === local.name ? "primary" : ""}
                disabled={task.busy}
                onClick={() => start(name)}
              >
                {words.use(name)}
              </button>
            ))}
          </div>
        )}
      <Problem text={task.error || (download?.state === "failed" ? download.error : "")} />
    </section>
  );
}

export function Progress({ download, onStop }: { download: Download; onStop(): void }) {
  const words = t().setup.local;
  const { name, done_bytes: done, total_bytes: total } = download;
  const measured = download.state === "downloading" && total > 0;
  const label = download.state === "preparing" ? words.preparing(name) : words.downloading(name);
  return (
    <>
      {download.notices.map((text) => <Note key={text} text={text} />)}
      <p role="status">{label}</p>
      {measured
        ? <progress key="measured" aria-label={label} value={done} max={total} />
        : <progress aria-label={label} />}
      <div class="actions">
        <button type="button" class="small" onClick={onStop}>{words.interrupt}</button>
        {measured && <span class="hint">{words.progress(size(done), size(total))}</span>}
      </div>
    </>
  );
}
