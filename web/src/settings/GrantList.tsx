import { api, url } from "../api/client.ts";
import { LABELS } from "../api/events.ts";
import type { Grant } from "../api/types.ts";
import { reachOf, toolName } from "../chat/words.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { nameOf } from "../state/daemon.ts";
import { useTask } from "../state/hooks.ts";
import { holderOf, isDevice } from "../state/ids.ts";
import { relayed } from "../state/relayed.ts";
import { link } from "../state/route.ts";
import { Exact } from "../ui/Exact.tsx";
import { Problem } from "../ui/Note.tsx";
import { dotted } from "../ui/Row.tsx";
import { st } from "./words.ts";

function lasts({ conversation, for: given, expires, earned }: Grant): string {
  const words = st().permissions;
  return dotted(
    earned
      ? terms(earned)
      : isDevice(conversation)
      ? words.onlyFor(given || t().afar.another)
      : conversation
      ? words.onlyIn[holderOf(conversation)](nameOf(conversation, given))
      : words.everywhere,
    expires && words.until(moment(expires)),
  );
}

/** Without these, an earned grant would look wider than it is. */
function terms({ tool, labels, origin, arguments: given }: NonNullable<Grant["earned"]>): string {
  const words = st().permissions.earned;
  const barred = LABELS.filter((label) => !labels.includes(label)).map((label) => st().replay.labels[label]);
  return dotted(
    words.only(toolName(tool), given.join(t().common.comma)),
    barred.length && words.barred(barred),
    words.origins[origin],
  );
}

export function GrantList(
  { grants, empty, onChange }: { grants: Grant[]; empty: string; onChange(): unknown },
) {
  const words = st().permissions;
  const task = useTask();
  const revoke = (grant: Grant) => task.run(() => api.delete(url`grants/${grant.id}`).finally(onChange));
  return (
    <>
      {!grants.length ? <p class="empty">{empty}</p> : (
        <ul class="card rows plain">
          {grants.map((grant) => (
            <li key={grant.id} class="row">
              <span>
                <b class="sentence" id={`grant-${grant.id}`}>
                  <Exact text={reachOf(grant)} />
                </b>
                <small>{lasts(grant)}</small>
                {grant.suspended && (
                  <small>
                    <span class="badge" data-state="warning">{words.earned.suspended}</span>{" "}
                    {words.earned.since(moment(grant.suspended))} <a href={link()}>{words.earned.resume}</a>
                  </small>
                )}
              </span>
              <button
                type="button"
                class="small"
                aria-describedby={`grant-${grant.id}`}
                disabled={task.busy}
                hidden={!!relayed.value}
                onClick={() => revoke(grant)}
              >
                {words.revoke}
              </button>
            </li>
          ))}
        </ul>
      )}
      <Problem text={task.error} />
    </>
  );
}
