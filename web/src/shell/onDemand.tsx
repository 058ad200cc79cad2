// A place whose code is fetched when it is first opened, which keeps the first load small.

import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { Busy, Problem } from "../ui/Note.tsx";
import { Page } from "../ui/Page.tsx";
import type { Place } from "./places.tsx";

export function onDemand(id: Place["id"], fetchView: () => Promise<Place["view"]>): Place["view"] {
  const view = signal<Place["view"] | undefined>(undefined);
  const load = async () => view.value = await fetchView();
  return (parts) =>
    view.value?.(parts) ?? { title: t().places[id], content: <Fetching key={id} load={load} /> };
}

function Fetching({ load }: { load(): Promise<unknown> }) {
  const [failed, setFailed] = useState(false);
  useEffect(() => void load().catch(() => setFailed(true)), []);
  // A browser remembers a module that failed, and after an update the old one is gone. Only a reload helps.
  return (
    <Page>
      {failed
        ? (
          <Problem text={t().connection.notLoaded}>
            <button type="button" class="small" onClick={() => location.reload()}>
              {t().connection.reload}
            </button>
          </Problem>
        )
        : <Busy />}
    </Page>
  );
}
