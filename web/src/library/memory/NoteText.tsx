import { signal } from "@preact/signals";
import { api, url } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { useTask } from "../../state/hooks.ts";
import { Form, TextArea } from "../../ui/Form.tsx";
import { Await, Note as Notice, Problem } from "../../ui/Note.tsx";
import { at } from "../addresses.ts";
import type { Note } from "../types.ts";
import { l } from "../words.ts";
import { withComments, withoutComments } from "./copy.ts";
import { noteName } from "./notes.ts";
import { useMemory } from "./useMemory.ts";

interface Draft {
  /** The daemon's copy from which the edits began. */
  given: string;
  typed: string;
}

/** By note. They outlast a visit to another page, but stay out of storage, where forgetting cannot reach. */
const drafts = signal(new Map<string, Draft>());
addEventListener("beforeunload", (event) => drafts.value.size > 0 && event.preventDefault());

function keep(note: string, draft?: Draft): void {
  const next = new Map(drafts.value);
  if (draft && draft.typed !== withoutComments(draft.given)) next.set(note, draft);
  else next.delete(note);
  drafts.value = next;
}

export function NoteText({ note }: { note: string }) {
  const loaded = useMemory(() => api.get<Note>(url`memory/notes/${note}`));
  return <Await of={loaded}>{({ text }) => <Sheet note={note} latest={text} />}</Await>;
}

function Sheet({ note, latest }: { note: string; latest: string }) {
  const words = l().note;
  const task = useTask();
  const { given, typed } = drafts.value.get(note) ?? { given: latest, typed: withoutComments(latest) };
  function leave() {
    keep(note);
    location.hash = at("note", note);
  }
  const save = () => api.put(url`memory/notes/${note}`, { text: withComments(given, typed) });
  return (
    <Form kind="stack sheet" onSubmit={async () => await task.run(save) && leave()}>
      <TextArea
        label={noteName(note)}
        hint={words.textHint}
        value={typed}
        onValue={(value) => keep(note, { given, typed: value })}
      />
      {withoutComments(given) !== withoutComments(latest) && (
        <Notice role="status" text={words.changedSince} />
      )}
      <Problem text={task.error} />
      <div class="actions">
        <button type="submit" class="primary" disabled={task.busy}>{t().common.save}</button>
        <button type="button" onClick={leave}>{t().common.cancel}</button>
      </div>
    </Form>
  );
}
