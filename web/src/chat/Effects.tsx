// What an action touches, and who came up with each target. Plain code worked that out, never the model.

import type { Effect } from "../api/events.ts";
import { t } from "../i18n/index.ts";
import { shortPath } from "../state/daemon.ts";
import { factLink } from "../state/route.ts";
import { Exact } from "../ui/Exact.tsx";
import { Fact } from "../ui/Fields.tsx";

const A_FACT = "memory:/";

/** Rows of a `dl`. `shown` is a command that is on the page already. */
export function Effects({ effects, shown }: { effects: Effect[]; shown?: string }) {
  return (
    <>
      {effects.map((effect, index) => (
        <Fact key={index} name={t().approval.effects[effect.kind]}>
          {effect.kind === "run" ? <Command effect={effect} shown={shown} /> : <Target effect={effect} />}
        </Fact>
      ))}
    </>
  );
}

function Command({ effect: { target, place }, shown }: { effect: Effect; shown?: string }) {
  return (
    <>
      {target !== shown && (
        <code class="target">
          <Exact text={target} />
        </code>
      )}
      <p>{place === "workspace" ? t().approval.inSandbox : t().approval.outsideSandbox}</p>
    </>
  );
}

function Target({ effect: { kind, target, place, origin, links } }: { effect: Effect }) {
  const words = t().approval;
  if (target.startsWith(A_FACT)) return <a href={factLink(target.slice(A_FACT.length))}>{t().memory.fact}</a>;
  const isFile = ["read", "write", "delete"].includes(kind);
  const where = isFile
    ? place === "workspace" ? words.inWorkspace : words.outside
    : place === "local-network" && words.localNetwork;
  return (
    <>
      <code class="target" title={target}>
        <Exact text={shortPath(target)} />
      </code>
      {where && <span class="hint">{` · ${where}`}</span>}
      {/* Nearly every path is the model's choice, so only one that others named is worth a word. */}
      {(!isFile || origin === "untrusted") && (
        <p class="origin" data-origin={origin}>{words.origins[origin]}</p>
      )}
      {links.map((link) => (
        <p key={link} class="origin" data-origin="untrusted">
          <Exact text={words.foreignLink(link)} />
        </p>
      ))}
    </>
  );
}
