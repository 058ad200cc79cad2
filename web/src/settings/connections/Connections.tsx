import { KINDS, type Source } from "../../api/sources.ts";
import type { Settings } from "../../api/types.ts";
import { ofSources } from "../../chat/words.ts";
import { moment } from "../../i18n/format.ts";
import { link, sourceLink } from "../../state/route.ts";
import { hasFailed, sources } from "../../state/sources.ts";
import { Exact } from "../../ui/Exact.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { Await } from "../../ui/Note.tsx";
import { positive } from "../../ui/numbers.ts";
import { Section } from "../../ui/Page.tsx";
import { dotted } from "../../ui/Row.tsx";
import { TextSetting } from "../controls.tsx";
import { usePluginSources } from "./AddPlugin.tsx";
import { isFirstSync, itemsOf, KIND_ICONS, Progress, StateBadge, useSources } from "./parts.tsx";
import { c } from "./words.ts";

export function Connections({ settings }: { settings: Settings }) {
  const loaded = useSources(), all = sources.value, words = c();
  const order = (source: Source) => KINDS.indexOf(source.kind) - (hasFailed(source) ? KINDS.length : 0);
  const offered = usePluginSources().value?.length;
  const kinds = KINDS.filter((kind) => kind !== "plugin" || offered);
  return (
    <Await of={loaded}>
      {() => (
        <>
          {all.length > 0 && (
            <ul class="card rows plain" aria-label={words.connected}>
              {all.toSorted((a, b) => order(a) - order(b)).map((source) => (
                <SourceRow key={source.name} source={source} />
              ))}
            </ul>
          )}
          <Section
            title={all.length ? words.add : words.nothingYet}
            about={all.length ? undefined : words.begin}
          >
            <ul class="kinds plain">
              {kinds.map((kind) => (
                <li key={kind}>
                  <a class="card row" href={link("settings", "connect", kind)}>
                    <Icon name={KIND_ICONS[kind]} />
                    <span>
                      <b>{words.kinds[kind].name}</b>
                      <small>{words.kinds[kind].about}</small>
                    </span>
                  </a>
                </li>
              ))}
            </ul>
          </Section>
          {all.some(({ kind }) => kind === "mail") && <MailSettings settings={settings} />}
        </>
      )}
    </Await>
  );
}

function SourceRow({ source }: { source: Source }) {
  const words = c(), { name, kind, as_of, detail } = source;
  return (
    <li>
      <a class="row source" href={sourceLink(name)}>
        <Icon name={KIND_ICONS[kind]} />
        <span>
          <span class="headed">
            <b>
              <Exact text={name} />
            </b>
            <StateBadge source={source} />
          </span>
          <small>
            {dotted(words.kinds[kind].name, as_of && itemsOf(source), as_of && words.asOf(moment(as_of)))}
          </small>
          {detail && !isFirstSync(source) && <small class="request">{ofSources(detail)}</small>}
          {source.progress && <Progress source={source} />}
        </span>
        <Icon name="next" />
      </a>
    </li>
  );
}

function MailSettings({ settings: { addresses, mail } }: { settings: Settings }) {
  const words = c().mail;
  return (
    <Section title={words.title}>
      <TextSetting
        name="addresses"
        {...words.addresses}
        value={addresses.join(", ")}
        parse={(text) => text.split(/[\s,;，；、]+/).filter(Boolean)}
      />
      <TextSetting
        name="mail.cancel_seconds"
        {...words.grace}
        inputMode="decimal"
        value={String(mail.cancel_seconds)}
        parse={(text) => text === "0" ? 0 : positive(text)}
      />
    </Section>
  );
}
