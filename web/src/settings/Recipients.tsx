import { useState } from "preact/hooks";
import { api, url } from "../api/client.ts";
import { LABELS } from "../api/events.ts";
import type { Recipient } from "../api/types.ts";
import { moment } from "../i18n/format.ts";
import { conversations } from "../state/daemon.ts";
import { useLoad } from "../state/hooks.ts";
import { link, replayLink } from "../state/route.ts";
import { Exact } from "../ui/Exact.tsx";
import { Await } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { st } from "./words.ts";

const PAGE = 100;

export function Recipients() {
  const words = st().recipients;
  const [limit, setLimit] = useState(PAGE);
  const loaded = useLoad(() => api.get<Recipient[]>(url`recipients?limit=${limit}`), [
    limit,
    conversations.value,
  ]);

  function group(kind: Recipient["kind"], all: Recipient[]) {
    const list = all.filter((each) => each.kind === kind);
    return list.length > 0 && (
      <Section {...words.kinds[kind]}>
        <ul class="card rows plain">
          {list.map((each) => <Row key={each.name + each.local} recipient={each} />)}
        </ul>
        {kind !== "site" && <a class="small" href={link("settings", "model")}>{words.toRoutes}</a>}
      </Section>
    );
  }

  return (
    <Await of={loaded}>
      {(all) =>
        !all.length
          ? (
            <p class="empty">
              {words.empty} <a href={link("chat")}>{st().activity.toChat}</a>
            </p>
          )
          : (
            <>
              {group("model", all)}
              {group("site", all)}
              {group("client", all)}
              {group("device", all)}
              {all.length >= limit && (
                <button type="button" onClick={() => setLimit(limit + PAGE)}>{st().activity.older}</button>
              )}
              <p class="hint">{words.errsHigh}</p>
            </>
          )}
    </Await>
  );
}

function Row(
  { recipient: { kind, name, local, requests, labels, secrets, last, runs } }: { recipient: Recipient },
) {
  const words = st().recipients;
  const received = [
    ...LABELS.flatMap((label) => labels[label] ? [words.labelled(st().labels[label], labels[label])] : []),
    ...secrets.map(words.secret),
  ];
  return (
    <li class="entry">
      <div class="headed">
        <b class="target">
          <Exact text={name} />
        </b>
        {local && (kind === "model" || kind === "site") && <span class="badge">{words.local[kind]}</span>}
      </div>
      <p class="hint">
        {words.requests(requests)} ·{" "}
        {runs[0] ? <a href={replayLink(runs[0])}>{words.last(moment(last))}</a> : words.last(moment(last))}
      </p>
      {received.length
        ? <ul class="chips">{received.map((text) => <li key={text} class="tag">{text}</li>)}</ul>
        : <p class="hint">{words.unlabelled}</p>}
    </li>
  );
}
