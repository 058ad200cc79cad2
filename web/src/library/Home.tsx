import type { ComponentChildren } from "preact";
import { api } from "../api/client.ts";
import type { Loaded } from "../state/hooks.ts";
import { mayWarned, relayed } from "../state/relayed.ts";
import { Adder } from "../ui/Editor.tsx";
import type { IconName } from "../ui/Icon.tsx";
import { Await } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { dotted, Row } from "../ui/Row.tsx";
import { useMore } from "../ui/useMore.tsx";
import { at } from "./addresses.ts";
import { FactForm, NewSubject } from "./memory/FactForm.tsx";
import { kindOf, type NoteKind, noteName, RECENT_DAYS, wholeDiary } from "./memory/notes.ts";
import { query, Results, SearchBox } from "./memory/Search.tsx";
import { useMemory } from "./memory/useMemory.ts";
import type { NoteSummary, Review } from "./types.ts";
import { l } from "./words.ts";

const AT_FIRST = 6;

const ICONS: Record<NoteKind, IconName> = {
  soul: "chat",
  user: "person",
  memory: "book",
  person: "person",
  project: "list",
  diary: "calendar",
  other: "file",
};

export function Home({ notes }: { notes: Loaded<NoteSummary[]> }) {
  return (
    <>
      <SearchBox />
      {query.value.trim() ? <Results /> : <Await of={notes}>{(all) => <Shelves notes={all} />}</Await>}
    </>
  );
}

function Shelves({ notes }: { notes: NoteSummary[] }) {
  const words = l().home;
  const of = (...kinds: NoteKind[]) => notes.filter(({ note }) => kinds.includes(kindOf(note)));
  const page = (name: keyof ReturnType<typeof l>["pages"], icon: IconName) => (
    <Row to={at(name)} icon={icon} {...l().pages[name]} />
  );
  const earlier = !wholeDiary.value && of("diary").length >= RECENT_DAYS && (
    <button
      type="button"
      class="quiet small"
      onClick={() => wholeDiary.value = true}
    >
      {words.earlier}
    </button>
  );
  async function toDiary(text: string) {
    await api.post("memory/facts", { text, about: "diary" });
  }
  return (
    <>
      <ul class="card rows plain">
        {of("soul", "user", "memory").map((note) => <NoteRow key={note.note} {...note} />)}
      </ul>
      <ul class="card rows plain">
        <ReviewRow />
        {page("files", "folder")}
        {!relayed.value && page("skills", "book")}
      </ul>
      <Shelf {...words.person} notes={of("person")}>
        {(close) => <NewSubject kind="person" onClose={close} />}
      </Shelf>
      <Shelf {...words.project} notes={of("project")}>
        {(close) => <NewSubject kind="project" onClose={close} />}
      </Shelf>
      <Shelf {...words.diary} notes={of("diary").reverse()} last={earlier}>
        {(close) => <FactForm onSubmit={toDiary} onClose={close} />}
      </Shelf>
      {of("other").length > 0 && (
        <Section title={words.other}>
          <Notes notes={of("other")} />
        </Section>
      )}
      <Section title={words.keeping}>
        <ul class="card rows plain">
          {page("history", "clock")}
          {!relayed.value && page("import", "in")}
          {!relayed.value && page("export", "out")}
          {mayWarned.value && page("conversations", "trash")}
        </ul>
      </Section>
    </>
  );
}

interface ShelfProps {
  title: string;
  empty: string;
  add: string;
  notes: NoteSummary[];
  last?: ComponentChildren;
  children(close: () => void): ComponentChildren;
}

function Shelf({ title, empty, add, notes, last, children }: ShelfProps) {
  return (
    <Section title={title} about={notes.length ? "" : empty}>
      {notes.length > 0 && <Notes notes={notes} last={last} />}
      <Adder label={add}>{children}</Adder>
    </Section>
  );
}

function Notes({ notes, last }: { notes: NoteSummary[]; last?: ComponentChildren }) {
  const { shown, more } = useMore(notes, AT_FIRST);
  return (
    <ul class="card rows plain">
      {shown.map((note) => <NoteRow key={note.note} {...note} />)}
      {(more || last) && <li class="more">{more || last}</li>}
    </ul>
  );
}

function NoteRow({ note, facts, fault }: NoteSummary) {
  const kind = kindOf(note), words = l();
  const about = dotted(facts > 0 && words.facts(facts), words.home.about[kind]);
  return (
    <Row to={at("note", note)} icon={ICONS[kind]} name={noteName(note)} about={about}>
      {fault && <span class="badge" data-state="failed">{words.home.fault}</span>}
    </Row>
  );
}

function ReviewRow() {
  const review = useMemory(() => api.get<Review>("memory/review?limit=0")).value;
  const waiting = review ? review.proposal_count + review.unconfirmed_count : 0;
  return (
    <Row to={at("review")} icon="checks" {...l().pages.review}>
      {waiting > 0 && <span class="badge" data-state="waiting">{l().home.waiting(waiting)}</span>}
    </Row>
  );
}
