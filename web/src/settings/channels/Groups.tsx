import { api, url } from "../../api/client.ts";
import { useTask } from "../../state/hooks.ts";
import { relayed } from "../../state/relayed.ts";
import { Confirmed } from "../../ui/Confirmed.tsx";
import { Exact } from "../../ui/Exact.tsx";
import { Problem } from "../../ui/Note.tsx";
import type { Group, Part } from "./types.ts";
import { c } from "./words.ts";

export function Groups({ channel, change }: Part) {
  const words = c().groups, task = useTask();
  // Kept here, since a group that could not be left at the service leaves the list all the same.
  const run = (request: Promise<unknown>) => task.run(() => change(request));
  if (!channel.groups.length) return <Problem text={task.error} />;
  return (
    <div class="stack channel-part">
      <h3>{words.title}</h3>
      <p class="hint">{words.about}</p>
      <ul class="plain">
        {channel.groups.map((group) => (
          <li key={group.id} class="entry">
            <div class="headed">
              <span>
                <b dir="auto">
                  <Exact text={group.name} />
                </b>
                {/* Anyone can give a group the name of another. */}
                <small>
                  <Exact text={group.chat} />
                </small>
              </span>
              <span class="badge" data-state={group.state === "joined" ? "ok" : "waiting"}>
                {group.source ? words.feeding : words.states[group.state]}
              </span>
            </div>
            {!relayed.value && <Choices group={group} busy={task.busy} run={run} />}
          </li>
        ))}
      </ul>
      <Problem text={task.error} />
    </div>
  );
}

function Choices(
  { group, busy, run }: { group: Group; busy: boolean; run(request: Promise<unknown>): Promise<unknown> },
) {
  const words = c().groups, path = url`channel-groups/${group.id}`;
  const button = (label: string, request: () => Promise<unknown>) => (
    <button
      type="button"
      class="small"
      aria-description={group.name}
      disabled={busy}
      onClick={() => run(request())}
    >
      {label}
    </button>
  );
  const confirmed = (label: string, question: string, request: () => Promise<unknown>) => (
    <Confirmed
      label={label}
      about={group.name}
      question={question}
      confirm={label}
      onConfirm={() => run(request())}
    />
  );
  const feed = (wanted: boolean) => () => api.patch(path, { feed: wanted }), leave = () => api.delete(path);
  return (
    <div class="actions">
      {group.state === "invited"
        ? button(words.join, () => api.post(`${path}/join`))
        : group.source
        ? confirmed(words.unfeed, words.unfeedQuestion, feed(false))
        : button(words.feed, feed(true))}
      {group.state === "invited"
        ? button(words.decline, leave)
        : confirmed(words.leave, words.question, leave)}
    </div>
  );
}
