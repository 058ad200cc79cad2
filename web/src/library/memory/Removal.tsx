// Removing a fact takes one tap, since this bar offers to put it back.

import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { useTask } from "../../state/hooks.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Problem } from "../../ui/Note.tsx";
import type { Fact } from "../types.ts";
import { l } from "../words.ts";
import { changed } from "./useMemory.ts";

const lastRemoval = signal("");

export async function remove(fact: Fact): Promise<void> {
  lastRemoval.value = (await api.delete<{ change: string }>(url`memory/facts/${fact.id}`)).change;
  changed();
}

export async function undoChange(id: string): Promise<void> {
  await api.post(url`memory/history/${id}/undo`);
  changed();
}

/** It goes when the page at `address` does. */
export function Removal({ address }: { address: string }) {
  useEffect(() => () => void (lastRemoval.value = ""), [address]);
  return lastRemoval.value ? <Bar key={lastRemoval.value} change={lastRemoval.value} /> : null;
}

function Bar({ change }: { change: string }) {
  const words = l().removal;
  const task = useTask();
  const bar = useRef<HTMLDivElement>(null);
  // The button that had the focus has gone: first with its row, and then from here.
  useEffect(() => bar.current!.querySelector("button")!.focus(), [task.done]);
  function close() {
    document.querySelector<HTMLElement>(".scroller")!.focus({ preventScroll: true });
    lastRemoval.value = "";
  }
  return (
    <div class="removal" ref={bar} role="group" aria-label={task.done ? words.back : words.removed}>
      <p>{task.done ? words.back : words.removed}</p>
      {!task.done && (
        <button
          type="button"
          class="small"
          onClick={() => task.busy || task.run(() => undoChange(change))}
        >
          <Icon name="undo" />
          {l().history.undo}
        </button>
      )}
      <button type="button" class="quiet round" aria-label={t().common.dismiss} onClick={close}>
        <Icon name="close" />
      </button>
      <Problem text={task.error} />
    </div>
  );
}
