// What the owner is asked to approve is shown exactly, with nothing hidden in it.

import type { Action } from "../api/events.ts";

// Controls, zero-width characters, tags and changes of direction. Joiners belong to ordinary text.
const INVISIBLE = /((?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029])/u;

export function Exact({ text }: { text: string }) {
  const name = (character: string) => character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
  const parts = text.replaceAll("\r\n", "\n").split(INVISIBLE);
  return <>{parts.map((part, index) => index % 2 ? <mark key={index}>U+{name(part)}</mark> : part)}</>;
}

/** Text that may be long, in a box that scrolls. */
export function Block({ text, kind = "text" }: { text: string; kind?: string }) {
  return <pre class={`block ${kind}`} tabIndex={0}><Exact text={text} /></pre>;
}

function Diff({ text }: { text: string }) {
  // The file's name is shown already, and line numbers help nobody to decide.
  const lines = text.replace(/^(--- .*\n\+\+\+ .*\n)?(@@.*\n)?/, "").replace(/\r?\n$/, "").split(/\r?\n/);
  return (
    <pre class="block diff" tabIndex={0}>
      {lines.map((line, index) => {
        if (line.startsWith("@@")) return <span key={index} class="muted">⋯</span>;
        const Line = line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
        return <Line key={index}><Exact text={line || " "} /></Line>;
      })}
    </pre>
  );
}

export function Preview({ action }: { action: Action }) {
  if (!action.preview) return null;
  return action.preview_kind === "diff"
    ? <Diff text={action.preview} />
    : <Block text={action.preview} kind={action.preview_kind} />;
}
