// The Library's pages, by their addresses. All of this is loaded on demand.

import type { ComponentChild } from "preact";
import { lookUp, t } from "../i18n/index.ts";
import type { View } from "../shell/places.tsx";
import { mayWarned, relayed } from "../state/relayed.ts";
import { Elsewhere } from "../ui/Elsewhere.tsx";
import { Page } from "../ui/Page.tsx";
import { ALL_NOTES, at, WORKSPACE } from "./addresses.ts";
import { FilePage } from "./files/FilePage.tsx";
import { Folder, parentOf } from "./files/Folder.tsx";
import { Home } from "./Home.tsx";
import { Conversations } from "./memory/Conversations.tsx";
import { Forget } from "./memory/Forget.tsx";
import { History } from "./memory/History.tsx";
import { NotePage } from "./memory/NotePage.tsx";
import { noteName, useNotes } from "./memory/notes.ts";
import { NoteText } from "./memory/NoteText.tsx";
import { Removal } from "./memory/Removal.tsx";
import { ReviewPage } from "./memory/Review.tsx";
import { Why } from "./memory/Why.tsx";
import { ExportPage } from "./moving/ExportPage.tsx";
import { ImportPage } from "./moving/ImportPage.tsx";
import { SkillFile, SkillPage } from "./skills/SkillPage.tsx";
import { Skills } from "./skills/Skills.tsx";
import { l } from "./words.ts";
import "../styles/library.css";

interface Leaf {
  title: string;
  body: ComponentChild;
  back?: { address: string; name: string };
}

const toNote = (note: string) => ({ address: at("note", note), name: noteName(note) });
const toFolder = (path: string) => ({ address: at("files", path), name: nameOfPath(path) });
const nameOfPath = (path: string) => path === WORKSPACE ? l().pages.files.name : path.split("/").at(-1)!;

const LEAVES: Record<string, (...parts: string[]) => Leaf> = {
  note: (note = "") => ({ title: noteName(note), body: <NotePage note={note} /> }),
  text: (note = "") => ({ title: l().note.asText, body: <NoteText note={note} />, back: toNote(note) }),
  fact: (id = "") => ({ title: l().why.page, body: <Why id={id} /> }),
  review: () => ({ title: l().pages.review.name, body: <ReviewPage /> }),
  history: (note = ALL_NOTES, before = "") => ({
    title: l().pages.history.name,
    body: <History note={note} before={before} />,
    back: note === ALL_NOTES ? undefined : toNote(note),
  }),
  conversations: () => ({ title: l().forget.title, body: <Conversations /> }),
  forget: (kind = "", id = "") => ({ title: l().forget.title, body: <Forget kind={kind} id={id} /> }),
  skills: () => ({ title: l().pages.skills.name, body: <Skills /> }),
  skill: (name = "", file = "") => ({
    title: file || name,
    body: file ? <SkillFile name={name} file={file} /> : <SkillPage name={name} />,
    back: file
      ? { address: at("skill", name), name }
      : { address: at("skills"), name: l().pages.skills.name },
  }),
  import: () => ({ title: l().pages.import.name, body: <ImportPage /> }),
  export: () => ({ title: l().pages.export.name, body: <ExportPage /> }),
  files: (path = WORKSPACE, offset = "0") => ({
    title: nameOfPath(path),
    body: <Folder path={path} offset={Number(offset) || 0} />,
    back: path === WORKSPACE ? undefined : toFolder(parentOf(path)),
  }),
  file: (path = "") => ({
    title: nameOfPath(path),
    body: <FilePage path={path} />,
    back: toFolder(parentOf(path)),
  }),
};

export function libraryView(parts: string[]): View {
  const [name = ""] = parts, leaf = lookUp(LEAVES, name)?.(...parts.slice(1));
  if (leaf && relayed.value && /^(skills?|import|export)$/.test(name)) leaf.body = <Elsewhere what="page" />;
  if (leaf && !mayWarned.value && name === "forget") leaf.body = <Elsewhere what="loss" />;
  return {
    title: leaf?.title ?? t().places.library,
    content: <Library address={at(...parts)} leaf={leaf} />,
  };
}

function Library({ address, leaf }: { address: string; leaf?: Leaf }) {
  const notes = useNotes();
  return (
    <>
      <Page key={address} back={leaf && (leaf.back ?? { address: at(), name: t().places.library })}>
        {leaf ? leaf.body : <Home notes={notes} />}
      </Page>
      <Removal address={address} />
    </>
  );
}
