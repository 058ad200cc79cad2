import { useEffect, useRef, useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { clock } from "../../i18n/format.ts";
import { lookUp } from "../../i18n/index.ts";
import { useTask } from "../../state/hooks.ts";
import { relayed } from "../../state/relayed.ts";
import { Confirmed } from "../../ui/Confirmed.tsx";
import { CopyButton } from "../../ui/CopyButton.tsx";
import { Exact } from "../../ui/Exact.tsx";
import { Note, Problem } from "../../ui/Note.tsx";
import type { Pairing, Part } from "./types.ts";
import { c } from "./words.ts";

export function Owners({ channel, path, change, first }: Part & { first?: Pairing }) {
  const words = c().owners, task = useTask();
  const [made, setMade] = useState(first);
  const [ending, setEnding] = useState<"paired" | "over" | "">("");
  useEffect(() => setMade(first), [first]);
  // A code is set only once the list knows of it, so one that the list lacks has ended.
  useEffect(() => {
    if (!made || channel.pairing) return;
    setEnding(channel.paired.length > made.paired.length ? "paired" : "over");
    setMade(undefined);
  }, [made, channel]);

  async function pair() {
    setEnding("");
    setMade(await change(api.post<Pairing>(`${path}/pairing`)));
  }

  async function unpair(sender: string) {
    await change(api.delete(path + url`/pairing?sender=${sender}`));
    setEnding("");
  }

  return (
    <div class="stack channel-part">
      <h3>{words.title}</h3>
      {!channel.paired.length ? <p class="hint">{words.none}</p> : (
        <ul class="plain">
          {channel.paired.map(({ sender, name, allowed }) => (
            <li key={sender} class="entry">
              <div class="headed">
                <span>
                  <b>
                    <Exact text={sender} />
                  </b>
                  {name && (
                    <small>
                      <Exact text={name} />
                    </small>
                  )}
                </span>
                {!relayed.value && (
                  <Confirmed
                    label={words.unpair}
                    about={sender}
                    question={words.question(sender)}
                    confirm={words.unpair}
                    onConfirm={() => unpair(sender)}
                  />
                )}
              </div>
              {!allowed && <Note tone="warning" text={words.barred} />}
            </li>
          ))}
        </ul>
      )}
      {ending && <Note role="status" text={words[ending]} />}
      <Problem text={task.error} />
      {made ? <Code {...made} /> : !relayed.value && (
        <div class="actions">
          <button
            type="button"
            class={channel.paired.length ? "small" : "small primary"}
            disabled={task.busy}
            onClick={() => task.run(pair)}
          >
            {words.pair}
          </button>
        </div>
      )}
    </div>
  );
}

/** It takes the focus, since the button that had it is gone. */
function Code({ code, expires, identity, kind }: Pairing) {
  const words = c().owners, card = useRef<HTMLDivElement>(null);
  useEffect(() => card.current!.focus(), []);
  return (
    <div class="stack pairing" role="group" aria-label={words.code} tabIndex={-1} ref={card}>
      <p>{words.how(identity)} {lookUp(words.also, kind)}</p>
      <div class="recovery">
        <code>{code}</code>
        <CopyButton text={code} />
      </div>
      <p class="hint">{words.lasts(clock(expires))}</p>
    </div>
  );
}
