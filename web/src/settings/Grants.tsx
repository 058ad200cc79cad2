import { api, url } from "../api/client.ts";
import type { Grant } from "../api/types.ts";
import { reachOf } from "../chat/words.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { nameOf } from "../state/daemon.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { Adder } from "../ui/Editor.tsx";
import { Exact } from "../ui/Exact.tsx";
import { Await, Problem } from "../ui/Note.tsx";
import { GrantForm } from "./GrantForm.tsx";

export function Grants() {
  const words = t().permissions;
  const grants = useLoad(() => api.get<Grant[]>("grants"));
  const task = useTask();
  const revoke = (grant: Grant) => task.run(() => api.delete(url`grants/${grant.id}`).finally(grants.reload));
  const lasts = (grant: Grant) =>
    [
      grant.conversation ? words.onlyIn(nameOf(grant.conversation)) : words.everywhere,
      grant.expires && words.until(moment(grant.expires)),
    ].filter(Boolean).join(" · ");

  return (
    <>
      <Await of={grants}>
        {(list) =>
          !list.length ? <p class="empty">{words.noGrants}</p> : (
            <ul class="card rows plain">
              {list.map((grant) => (
                <li key={grant.id} class="row">
                  <span>
                    <b class="sentence" id={`grant-${grant.id}`}>
                      <Exact text={reachOf(grant)} />
                    </b>
                    <small>{lasts(grant)}</small>
                  </span>
                  <button
                    type="button"
                    class="small"
                    aria-describedby={`grant-${grant.id}`}
                    disabled={task.busy}
                    onClick={() => revoke(grant)}
                  >
                    {words.revoke}
                  </button>
                </li>
              ))}
            </ul>
          )}
      </Await>
      <Problem text={task.error} />
      <Adder label={t().advance.add}>
        {(close) => <GrantForm onGiven={grants.reload} onClose={close} />}
      </Adder>
    </>
  );
}
