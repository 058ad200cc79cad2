import { api, url } from "../../api/client.ts";
import type { Backups } from "../../api/types.ts";
import { clock, date, size } from "../../i18n/format.ts";
import { lookUp } from "../../i18n/index.ts";
import { useTask } from "../../state/hooks.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Busy, Note, Problem } from "../../ui/Note.tsx";
import { d } from "./words.ts";

export function BackupList({ shelf, onChange }: { shelf: Backups; onChange(): Promise<void> }) {
  const words = d().backups;
  const task = useTask();
  const backUp = () => task.busy || task.run(() => api.post("backups").then(onChange));
  return (
    <>
      {shelf.failure && <Note tone="problem" text={`${words.failed} ${shelf.failure}`} />}
      {shelf.backups.length
        ? (
          <ul class="card rows plain">
            {shelf.backups.map(({ name, time, reason, bytes }) => (
              <li key={name}>
                <a class="row" href={url`/api/backups/${name}`} download>
                  <span>
                    <b>{date(time)} {clock(time)}</b>
                    <small>{lookUp(words.reasons, reason) ?? reason} · {size(bytes)}</small>
                  </span>
                  <small>{words.download}</small>
                  <Icon name="in" />
                </a>
              </li>
            ))}
          </ul>
        )
        : <p class="empty">{words.none}</p>}
      {shelf.set_aside.map((path) => <Note key={path} text={words.setAside(path)} />)}
      <Problem text={task.error} />
      <div class="actions">
        <button type="button" onClick={backUp}>{words.now}</button>
        {task.busy && <Busy text={words.working} />}
        <span class="hint" role="status">{task.done && words.done}</span>
      </div>
    </>
  );
}
