import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Conversation } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { allListed, conversations, listAll, nameOf, RECENT, refresh, statusHere } from "../state/daemon.ts";
import { useTask } from "../state/hooks.ts";
import { unread } from "../state/news.ts";
import { chatLink } from "../state/route.ts";
import { failedSources } from "../state/sources.ts";
import { waitingCount } from "../state/work.ts";
import { Form, TextField } from "../ui/Form.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Problem } from "../ui/Note.tsx";
import { PLACES } from "./places.tsx";

export function Navigation({ place, conversation }: { place: string; conversation?: string }) {
  return (
    <nav class="navigation" aria-label={t().nav.menu}>
      <p class="wordmark">Gillie</p>
      <ul class="plain">
        {PLACES.map(({ id, icon, address }) => (
          <li key={id}>
            <a class="place" href={address} aria-current={id === place || undefined}>
              <Icon name={icon} />
              <span class="title">{t().places[id]}</span>
              {id === "tasks" && waitingCount.value > 0 && (
                <span class="badge" data-state="waiting">{t().nav.waiting(waitingCount.value)}</span>
              )}
              {id === "settings" && failedSources.value.length > 0 && (
                <span class="badge" data-state="failed">
                  {t().sources.failing(failedSources.value.length)}
                </span>
              )}
            </a>
          </li>
        ))}
      </ul>
      <p class="eyebrow">{t().nav.conversations}</p>
      <Conversations open={conversation} />
      <NewConversation />
    </nav>
  );
}

function Conversations({ open }: { open?: string }) {
  const [earlier, setEarlier] = useState(false);
  const rows = conversations.value.map((each) => {
    const status = statusHere(each), atWork = status === "waiting" || status === "running";
    const isNew = unread.value.some((news) => news.conversation === each.id);
    return { id: each.id, status: atWork && status, isNew };
  });
  const shown = rows.filter(({ id, status, isNew }, index) =>
    earlier || index <= RECENT || id === open || status || isNew
  );
  function showEarlier() {
    listAll();
    setEarlier(true);
  }
  return (
    <>
      <ul class="plain">
        {shown.map(({ id, status, isNew }) => (
          <li key={id}>
            <a href={chatLink(id)} aria-current={id === open ? "page" : undefined}>
              <span class="title">{nameOf(id)}</span>
              {isNew && <span class="badge">{t().nav.unread}</span>}
              {status && <span class="badge" data-state={status}>{t().runs[status]}</span>}
            </a>
          </li>
        ))}
      </ul>
      {(!allListed.value || shown.length < rows.length) && (
        <button type="button" class="quiet add" onClick={showEarlier}>{t().nav.earlier}</button>
      )}
    </>
  );
}

function NewConversation() {
  const [name, setName] = useState<string | undefined>(undefined);
  const holder = useRef<HTMLDivElement>(null);
  const task = useTask();
  useEffect(() => holder.current?.querySelector("input")?.focus(), [name === undefined]);

  async function create() {
    const { id } = await api.post<Conversation>("conversations", { name: name!.trim() });
    await refresh();
    setName(undefined);
    location.hash = chatLink(id);
  }

  if (name === undefined) {
    return (
      <button type="button" class="quiet add" onClick={() => setName("")}>
        <Icon name="plus" />
        {t().nav.add}
      </button>
    );
  }
  return (
    <div ref={holder}>
      <Form onSubmit={() => task.run(create)}>
        <TextField label={t().nav.name} required value={name} onValue={setName} />
        <Problem text={task.error} />
        <div class="actions">
          <button type="submit" class="primary small" disabled={task.busy}>{t().nav.start}</button>
          <button type="button" class="small" onClick={() => setName(undefined)}>{t().common.cancel}</button>
        </div>
      </Form>
    </div>
  );
}
