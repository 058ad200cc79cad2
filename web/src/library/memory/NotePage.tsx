import { useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { t } from "../../i18n/index.ts";
import { agentName, rename } from "../../state/daemon.ts";
import { Adder, Editor } from "../../ui/Editor.tsx";
import { TextField } from "../../ui/Form.tsx";
import { Await, Note as Notice } from "../../ui/Note.tsx";
import { at } from "../addresses.ts";
import type { Fact, Note } from "../types.ts";
import { l } from "../words.ts";
import { FactForm } from "./FactForm.tsx";
import { Facts } from "./Facts.tsx";
import { kindOf } from "./notes.ts";
import { useMemory } from "./useMemory.ts";

export function NotePage({ note }: { note: string }) {
  const words = l().note, kind = kindOf(note);
  const loaded = useMemory(() => api.get<Note>(url`memory/notes/${note}`));
  const [outcome, setOutcome] = useState<"new" | "known" | undefined>(undefined);
  async function add(text: string) {
    setOutcome(undefined);
    const added = await api.post<{ outcome: string }>("memory/facts", { text, note });
    setOutcome(added.outcome === "known" ? "known" : "new");
  }
  return (
    <Await of={loaded}>
      {({ lines, fault }) => (
        <>
          <p class="hint">{words.about[kind](agentName.value)}</p>
          {fault && <Notice tone="problem" text={fault} />}
          <div class="adders">
            <Adder label={words.add}>{(close) => <FactForm onSubmit={add} onClose={close} />}</Adder>
            {kind === "soul" && (
              <Adder label={words.rename} icon="pencil">{(close) => <Rename onClose={close} />}</Adder>
            )}
          </div>
          <p role="status" class={outcome ? "hint" : "unseen"}>
            {outcome && t().memory.outcomes[outcome]}
          </p>
          <Facts lines={worthShowing(lines)} empty={<p class="empty">{words.empty[kind]}</p>} />
          <p class="links">
            <a href={at("text", note)}>{words.asText}</a>
            <a href={at("history", note)}>{l().pages.history.name}</a>
          </p>
        </>
      )}
    </Await>
  );
}

/** Without the title, which heads the page, and without empty lines, rules and comments. */
function worthShowing(lines: Fact[]): Fact[] {
  const title = lines.find(({ fact, text }) => !fact && text.startsWith("# "));
  let inComment = false;
  return lines.filter((line) => {
    const hidden = inComment || line.text.trimStart().startsWith("<!--");
    inComment = !line.fact && hidden && !line.text.includes("-->");
    return line.fact || (!hidden && line !== title && /[\p{L}\p{N}]/u.test(line.text));
  });
}

function Rename({ onClose }: { onClose(): void }) {
  const [name, setName] = useState(agentName.value);
  return (
    <Editor submit={t().common.save} onSubmit={() => rename(name)} onClose={onClose}>
      <TextField label={l().form.name} value={name} onValue={setName} />
    </Editor>
  );
}
