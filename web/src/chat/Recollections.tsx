// What memory told the model, read back from the very words that the model was given.

import type { Payloads } from "../api/events.ts";
import { calendarDay } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { factLink } from "../state/route.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Block, Exact } from "../ui/Exact.tsx";
import { Icon } from "../ui/Icon.tsx";

// As `cite` and `cite_hit` write them, in src/gillie/memory/recall.py.
const CITATION = /^- ("(?:[^"\\\n]|\\.)*") \((fact|message) ([^\s,]+), (unconfirmed)?.*?(\d{4}-\d\d-\d\d)/gm;

export function Surfaced({ recalled }: { recalled: Payloads["context.recalled"] }) {
  const summary = (
    <>
      <Icon name="book" />
      {t().memory.surfaced(recalled.facts.length)}
    </>
  );
  return (
    <Disclosure kind="surfaced" summary={summary}>
      <Citations text={recalled.text} />
    </Disclosure>
  );
}

export function Citations({ text }: { text: string }) {
  const words = t().memory;
  const citations = [...text.matchAll(CITATION)];
  if (!citations.length) {
    return text.startsWith("Nothing in memory") ? <p>{words.nothing}</p> : <Block text={text} />;
  }
  return (
    <ul class="plain citations">
      {citations.map(([, quoted, kind, id, unconfirmed, day]) => {
        const said = <Exact text={JSON.parse(quoted!)} />;
        const about = [
          kind === "message" && words.pastMessage,
          unconfirmed && words.unconfirmed,
          calendarDay(day!),
        ];
        return (
          <li key={id}>
            {kind === "fact" ? <a href={factLink(id!)}>{said}</a> : said}
            <small>{about.filter(Boolean).join(" · ")}</small>
          </li>
        );
      })}
    </ul>
  );
}

// How the result of `remember` begins, in src/gillie/memory/tools.py.
const OUTCOMES = [
  ["Remembered in place", "corrected"],
  ["Remembered. The old", "disputed"],
  ["Remembered (", "new"],
  ["That was known", "known"],
] as const;

function Remembered({ text }: { text: string }) {
  const words = t().memory;
  const outcome = OUTCOMES.find(([start]) => text.startsWith(start))?.[1];
  const id = /\(fact (\w+)\)/.exec(text)?.[1];
  if (!outcome || !id) return <Block text={text} />;
  return (
    <p>
      {words.outcomes[outcome]} {text.includes("unconfirmed") && words.outside}{" "}
      <a href={factLink(id)}>{words.open}</a>
    </p>
  );
}

/** A call's result. Memory's own are put into the owner's language, with links. */
export function Result({ receipt: { tool, outcome, text } }: { receipt: Payloads["call.receipt"] }) {
  const ran = outcome === "verified" || outcome === "done";
  if (ran && tool === "recall") return <Citations text={text} />;
  return ran && tool === "remember" ? <Remembered text={text} /> : <Block text={text} />;
}
