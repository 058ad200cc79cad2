// How another agent reaches Gillie, and what it may do.

import { useState } from "preact/hooks";
import { api, url } from "../api/client.ts";
import { serving as en } from "../i18n/en/serving.ts";
import { dictionary, lookUp } from "../i18n/index.ts";
import { serving as zh } from "../i18n/zh/serving.ts";
import { useLoad } from "../state/hooks.ts";
import { link } from "../state/route.ts";
import { CopyButton } from "../ui/CopyButton.tsx";
import { Block } from "../ui/Exact.tsx";
import { Fact } from "../ui/Fields.tsx";
import { Check } from "../ui/Form.tsx";
import { Await, Note } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";

const s = dictionary({ "en": en, "zh-CN": zh });

interface Offer {
  installed: boolean;
  install: string;
  settings: unknown;
  tools: string[];
}

export function Serving() {
  const words = s();
  const [readOnly, setReadOnly] = useState(false);
  const loaded = useLoad(() => api.get<Offer>(url`serving?read_only=${String(readOnly)}`), [readOnly]);
  return (
    <Section title={words.title} about={words.about}>
      <div class="card stack">
        <Check label={words.readOnly} checked={readOnly} onValue={setReadOnly} />
        <Await of={loaded}>{(offer) => <Offered {...offer} />}</Await>
      </div>
      <a class="small" href={link("settings", "activity")}>{words.toActivity}</a>
    </Section>
  );
}

function Offered({ installed, install, settings, tools }: Offer) {
  const words = s(), snippet = JSON.stringify(settings, null, 2);
  return (
    <>
      {!installed && <Note tone="warning" text={words.missing(install)} />}
      <dl class="facts">
        <Fact name={words.may}>{words.list(tools.map((name) => lookUp(words.tools, name) ?? name))}</Fact>
        <Fact name={words.never}>{words.limits}</Fact>
      </dl>
      <div class="headed">
        <b>{words.snippet}</b>
        <CopyButton text={snippet} />
      </div>
      <Block text={snippet} />
    </>
  );
}
