// Connecting a source: where it is, then what the daemon says that it needs. It is tried before it is saved.

import { useRef, useState } from "preact/hooks";
import { api, request } from "../../api/client.ts";
import type { NewSource, Options, Plan, Source, SourceKind } from "../../api/sources.ts";
import { useTask } from "../../state/hooks.ts";
import { Disclosure } from "../../ui/Disclosure.tsx";
import { Form, Segments, TextField } from "../../ui/Form.tsx";
import { Busy, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { Credentials } from "./Credentials.tsx";
import { cleaned, OptionFields, type OptionName, optionsOf, serverUrl } from "./Options.tsx";
import { FileField, show, tried } from "./parts.tsx";
import { c } from "./words.ts";

type Way = "remote" | "upload" | "path";

const FILES: Way[] = ["upload", "path"];
const WAYS: Record<Exclude<SourceKind, "plugin">, Way[]> = {
  mail: ["remote", ...FILES],
  calendar: ["remote", ...FILES],
  contacts: ["remote", ...FILES],
  feed: ["remote", ...FILES],
  messages: FILES,
  money: FILES,
  health: FILES,
  command: ["path"],
};

/** What an account may need before it can be reached. */
const TO_REACH: Partial<Record<SourceKind, OptionName[]>> = {
  mail: ["imap", "smtp", "user", "oauth"],
  calendar: ["oauth"],
  feed: ["user"],
};

export function AddSource({ kind }: { kind: keyof typeof WAYS }) {
  const words = c(), ways = WAYS[kind];
  const [way, setWay] = useState(ways[0]!);
  const named = (each: Way) => each === "remote" && kind === "feed" ? words.ways.link : words.ways[each];
  return (
    <Section
      title={words.kinds[kind].connect}
      about={kind === "mail" || kind === "calendar" ? words.readsOnly : words.promise}
    >
      {ways.length > 1 && (
        <Segments
          label={words.how}
          value={way}
          options={ways.map((each) => [each, named(each)])}
          onValue={setWay}
        />
      )}
      <Where key={way} kind={kind} way={way} />
    </Section>
  );
}

function Where({ kind, way }: { kind: SourceKind; way: Way }) {
  const words = c(), own = words.kinds[kind], task = useTask();
  const [typed, setTyped] = useState({ location: "", name: "", options: {} as Options });
  const [file, setFile] = useState<File | undefined>(undefined);
  const [planned, setPlanned] = useState<{ wanted: NewSource; plan: Plan } | undefined>(undefined);
  const edits = useRef(0);

  function edit(part: Partial<typeof typed>) {
    edits.current++;
    setTyped({ ...typed, ...part });
    setPlanned(undefined);
  }

  async function proceed(options = typed.options) {
    const wanted = wantedOf(kind, { ...typed, options }), edit = edits.current;
    if (way === "upload") return show((await tried(upload(wanted, file!))).name);
    const plan = await tried(api.post<Plan>("sources/plan", wanted));
    if (edit !== edits.current) return;
    if (plan.needs_password || plan.guide || plan.can_write) setPlanned({ wanted, plan });
    else show((await tried(api.post<Source>("sources", wanted))).name);
  }

  function signInWith(oauth: string) {
    const options = { ...typed.options, oauth };
    edit({ options });
    task.run(() => proceed(options));
  }

  const fields = (names: OptionName[]) => (
    <OptionFields
      names={names}
      values={typed.options}
      onValues={(options) => edit({ options })}
    />
  );
  const more = new Set([...way === "remote" && TO_REACH[kind] || [], ...optionsOf(kind, way === "remote")]);
  const asksUser = way === "remote" && (kind === "calendar" || kind === "contacts") &&
    (typed.location.includes("://") || !!typed.options.user);
  const asksOption = /\boption\b|under More/.test(task.error);
  const where = way === "remote" || kind === "command" ? own.where! : words.path(own.files);
  return (
    <>
      <Form onSubmit={() => task.run(proceed)}>
        {way === "upload" ? <FileField hint={own.files} onFile={setFile} /> : (
          <TextField
            {...where}
            required
            value={typed.location}
            onValue={(location) => edit({ location })}
          />
        )}
        {asksUser && fields(["user"])}
        <Disclosure
          kind="flush"
          summary={way === "remote" && kind === "mail" ? words.moreOfMail : words.more}
          open={asksOption}
        >
          {fields([...more])}
          <TextField {...words.name} value={typed.name} onValue={(name) => edit({ name })} />
        </Disclosure>
        <Problem text={task.error} />
        {!planned && (
          <div class="actions">
            <button type="submit" class="primary" disabled={task.busy}>
              {way === "upload"
                ? words.upload
                : way === "remote" && kind !== "feed"
                ? words.next
                : words.connect}
            </button>
            {task.busy && <Busy text={way === "upload" ? words.uploading : words.trying} />}
          </div>
        )}
      </Form>
      {planned && <Credentials {...planned} onVendor={signInWith} />}
    </>
  );
}

function wantedOf(kind: SourceKind, typed: { location: string; name: string; options: Options }): NewSource {
  const { imap, ...options } = cleaned(typed.options), location = typed.location.trim();
  const wanted = { kind, location, options, name: typed.name.trim() || undefined };
  return imap
    ? { ...wanted, location: serverUrl("imap", imap), options: { ...options, address: location } }
    : wanted;
}

function upload({ kind, name = "", options }: NewSource, file: File): Promise<Source> {
  const pairs = Object.entries(options).filter(([, value]) => value).map((
    pair,
  ) => ["option", pair.join("=")]);
  const query = new URLSearchParams([["kind", kind], ["filename", file.name], ["name", name], ...pairs]);
  return request(`sources/upload?${query}`, { method: "POST", body: file });
}
