import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Await } from "../../ui/Note.tsx";
import type { Hit } from "../types.ts";
import { l } from "../words.ts";
import { Facts } from "./Facts.tsx";
import { Messages } from "./Messages.tsx";
import { useMemory } from "./useMemory.ts";

const MOST = 40;
const PAUSE_MS = 200;

/** Still there on the way back from a result. It is not in the address, which the browser would keep. */
export const query = signal("");

export function SearchBox() {
  return (
    <form role="search" class="search" onSubmit={(event) => event.preventDefault()}>
      <Icon name="search" />
      <input
        type="search"
        aria-label={l().search.label}
        placeholder={l().search.label}
        autocomplete="off"
        value={query.value}
        onInput={(event) => query.value = event.currentTarget.value}
      />
    </form>
  );
}

export function Results() {
  const words = l().search;
  const [asked, setAsked] = useState(query.value);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(query.value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [query.value]);
  const found = useMemory(() => api.get<Hit[]>(url`memory/search?q=${asked}&limit=${MOST}`), [asked]);
  return (
    <Await of={found}>
      {(hits) => {
        const facts = hits.filter((hit) => hit.kind === "fact");
        const messages = hits.filter((hit) => hit.kind === "message");
        return (
          <>
            <p role="status" class={hits.length ? "unseen" : "empty"}>
              {hits.length ? words.found(hits.length) : words.none}
            </p>
            {facts.length > 0 && <h2 class="eyebrow">{words.facts}</h2>}
            <Facts lines={facts} withNote />
            {messages.length > 0 && <h2 class="eyebrow">{words.messages}</h2>}
            <Messages messages={messages} />
            {hits.length === MOST && <p class="hint">{words.best(MOST)}</p>}
          </>
        );
      }}
    </Await>
  );
}
