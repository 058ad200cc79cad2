// Small things that the pages of Connections share.

import type { Source, SourceKind, SourceState, Vendor } from "../../api/sources.ts";
import { ofSources } from "../../chat/words.ts";
import { count } from "../../i18n/format.ts";
import { lookUp } from "../../i18n/index.ts";
import { rewritten } from "../../i18n/phrases.ts";
import { offline } from "../../state/connection.ts";
import { useEvery, useLoad } from "../../state/hooks.ts";
import { sourceLink } from "../../state/route.ts";
import { hasFailed, loadSources, sources, sourcesChanged } from "../../state/sources.ts";
import { Field } from "../../ui/Form.tsx";
import { Icon, type IconName } from "../../ui/Icon.tsx";
import { Link } from "../../ui/Link.tsx";
import { c } from "./words.ts";

const SYNCING_MS = 1_000, RESTING_MS = 5_000;

export const VENDORS: Record<Vendor, string> = { google: "Google", microsoft: "Microsoft" };

export const KIND_ICONS: Record<SourceKind, IconName> = {
  mail: "mail",
  calendar: "calendar",
  contacts: "person",
  messages: "chat",
  feed: "feed",
  money: "bank",
  health: "pulse",
  command: "terminal",
  plugin: "plus",
};

const STATE_ICONS: Record<SourceState, IconName> = {
  fresh: "check",
  stale: "clock",
  partial: "alert",
  malformed: "close",
  unauthorized: "key",
  unavailable: "denied",
};

/** A change of state is an event. Progress, a sync that changes nothing and growing stale are not. */
export function useSources() {
  const syncing = sources.value.some((source) => source.syncing);
  const look = () => document.hidden || offline.value || sourcesChanged();
  useEvery(SYNCING_MS, syncing, look);
  useEvery(RESTING_MS, !syncing, look);
  return useLoad(loadSources);
}

/** Until then it is neither well nor at fault. */
export const isFirstSync = (source: Source) => source.syncing && !source.as_of && !hasFailed(source);

export function StateBadge({ source }: { source: Source }) {
  const first = isFirstSync(source);
  const tone = first ? "stopped" : hasFailed(source) ? "failed" : source.state === "fresh" ? "ok" : "warning";
  return (
    <span class="badge" data-state={tone}>
      <Icon name={first ? "spinner" : STATE_ICONS[source.state]} />
      {first ? c().reading : c().states[source.state].name}
    </span>
  );
}

export const itemsOf = ({ kind, items }: Source) => c().kinds[kind].items(count(items), items === 1);

/** Such as "1,200 of 50,000 messages". */
export function Progress({ source: { progress } }: { source: Source }) {
  const [, done, all] =
    /^([\d,]+) of ([\d,]+) /.exec(progress)?.map((part) => Number(part.replaceAll(",", ""))) ?? [];
  return (
    <span class="progress">
      <small>
        {progress ? c().progress(progress, all ? [count(done!), count(all)] : undefined) : c().syncing}
      </small>
      {!!all && <progress aria-label={c().syncing} value={done} max={all} />}
    </span>
  );
}

/** Gillie's own advice, whose addresses are links. What a server said never comes here. */
export function Advice({ text }: { text: string }) {
  const said = lookUp(c().advice, text) ??
    rewritten(text, c().phrases);
  return (
    <>
      {said.split(/(https:\/\/[\w./-]*\w)/).map((part, index) =>
        index % 2 ? <Link key={index} to={part}>{part.slice("https://".length)}</Link> : part
      )}
    </>
  );
}

export function FileField({ hint, onFile }: { hint?: string; onFile(file: File | undefined): void }) {
  return (
    <Field label={c().file} hint={hint}>
      {(control) => (
        <input
          {...control}
          type="file"
          required
          onChange={(event) => onFile(event.currentTarget.files?.[0])}
        />
      )}
    </Field>
  );
}

/** A refusal in the app's words, and otherwise the sources as they are now. */
export async function tried<Answer>(request: Promise<Answer>): Promise<Answer> {
  const answer = await request.catch((error) => Promise.reject(new Error(ofSources(error.message))));
  await sourcesChanged();
  return answer;
}

export const show = (name: string) => void (location.hash = sourceLink(name));
