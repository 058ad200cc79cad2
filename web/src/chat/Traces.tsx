// What a call came to while it ran.

import type { Contact, Effect, Payloads } from "../api/events.ts";
import { t } from "../i18n/index.ts";
import { shortPath } from "../state/daemon.ts";
import { Exact } from "../ui/Exact.tsx";

function Lines({ lines, rest }: { lines: string[]; rest?: string }) {
  return (
    <ul class="plain">
      {[...new Set(lines)].map((line) => (
        <li key={line}>
          <Exact text={line} />
        </li>
      ))}
      {rest && <li class="muted">{rest}</li>}
    </ul>
  );
}

const MOST_PATHS = 8;

export function ChangedFiles({ changes }: { changes: Payloads["call.changed"][] }) {
  const paths = [...new Set(changes.flatMap((change) => change.paths))];
  // An event names only its first few paths.
  const more = paths.length > MOST_PATHS || changes.some((change) => change.count > change.paths.length);
  return <Lines lines={paths.slice(0, MOST_PATHS)} rest={more ? t().call.andMore : ""} />;
}

export function Holds({ effects }: { effects: Effect[] }) {
  return <Lines lines={effects.map(({ target }) => t().call.heldAt(shortPath(target)))} />;
}

export function Contacts({ contacts }: { contacts: Contact[] }) {
  const line = ({ site, secrets }: Contact) =>
    secrets.length ? t().call.withSecrets(site, secrets.join(t().common.comma)) : site;
  return <Lines lines={contacts.map(line)} />;
}
