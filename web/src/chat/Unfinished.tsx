import { t } from "../i18n/index.ts";
import { rewritten } from "../i18n/phrases.ts";
import { useTask } from "../state/hooks.ts";
import { link, replayLink } from "../state/route.ts";
import { resume } from "../state/timeline.ts";
import { Icon } from "../ui/Icon.tsx";
import { Problem, Sentence } from "../ui/Note.tsx";

interface Props {
  status: "failed" | "stopped";
  reason: string;
  run?: string;
  /** The conversation, where trying again may help. */
  retryIn?: string;
}

export function Unfinished({ status, reason, run, retryIn }: Props) {
  const task = useTask();
  const retry = (conversation: string) => task.run(() => resume(conversation));
  return (
    <div class={`unfinished ${status}`}>
      <p class="eyebrow">
        <Icon name={status === "failed" ? "alert" : "stop"} />
        {t().chat.unfinished[status]}
      </p>
      {reason && (
        <p>
          <Sentence text={rewritten(reason, t().failures)} />
        </p>
      )}
      <Problem text={task.error} />
      {(retryIn || run) && (
        <div class="actions">
          {retryIn && (
            <button
              type="button"
              class="small"
              disabled={task.busy}
              onClick={() => retry(retryIn)}
            >
              {t().common.retry}
            </button>
          )}
          {retryIn && run && <a class="small" href={link("settings", "model")}>{t().chat.modelSettings}</a>}
          {run && <a class="small" href={replayLink(run)}>{t().call.replay}</a>}
        </div>
      )}
    </div>
  );
}
