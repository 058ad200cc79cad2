import type { ComponentChildren } from "preact";
import type { Question } from "../api/events.ts";
import { lookUp, t } from "../i18n/index.ts";
import { agentName } from "../state/daemon.ts";
import type { Live } from "../state/timeline.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Exact } from "../ui/Exact.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { Busy } from "../ui/Note.tsx";
import { Listen } from "../voice/Listen.tsx";

export const fileName = (path: string) => path.split(/[\\/]/).at(-1)!;

interface Said {
  text: string;
  files: string[];
  pending?: string;
  by?: string;
  quoted?: string;
}

/** Nothing for the app, on a computer or on a phone, which is where the owner is now. */
function origin(by: string): string {
  if (/^(app|phone|device|person|$)(:|$)/.test(by)) return "";
  return lookUp(t().call.authority.places, by) ?? t().chat.via(by);
}

export function OwnerMessage({ text, files, pending, by = "", quoted }: Said) {
  const note = pending || origin(by);
  return (
    <article class={pending ? "owner pending" : "owner"}>
      {quoted && (
        <figure class="forwarded">
          <figcaption>{t().chat.quoted}</figcaption>
          <blockquote dir="auto" tabIndex={0}>
            <Exact text={quoted} />
          </blockquote>
        </figure>
      )}
      <span class="unseen">{t().chat.youSaid}</span>
      {text && <p class="bubble" dir="auto">{text}</p>}
      {files.length > 0 && (
        <ul class="chips">
          {files.map((name, index) => (
            <li key={index} class="chip">
              <Icon name="file" />
              <span>{name}</span>
            </li>
          ))}
        </ul>
      )}
      {note && <p class="hint">{note}</p>}
    </article>
  );
}

export function Reply(
  { text, reasoning, speaker, event }: { text: string; reasoning: string; speaker?: string; event?: string },
) {
  return (
    <>
      {reasoning.trim() && (
        <Disclosure summary={t().chat.reasoning}>
          <p class="verbatim muted">{reasoning.trim()}</p>
        </Disclosure>
      )}
      {text.trim() && (
        <article class="reply">
          <span class="unseen">{t().chat.agentSaid(speaker ?? agentName.value)}</span>
          <Markdown text={text} />
          {event && <Listen id={event} />}
        </article>
      )}
    </>
  );
}

export function LiveReply({ live, idle }: { live: Live; idle: string }) {
  const waitingFor = live.status || (!live.text && idle);
  return (
    <>
      <Reply {...live} />
      {waitingFor && <Busy text={waitingFor} />}
    </>
  );
}

export function QuestionCard(
  { question, onAnswer, children }: {
    question: Question;
    onAnswer?: (text: string) => void;
    children?: ComponentChildren;
  },
) {
  return (
    <article class="reply question">
      <span class="unseen">{t().chat.agentSaid(agentName.value)}</span>
      <Markdown text={question.text} />
      {children}
      {onAnswer && question.choices.length > 0 && (
        <div class="actions">
          {question.choices.map((choice) => (
            <button
              type="button"
              key={choice}
              onClick={() => onAnswer(choice)}
            >
              {choice}
            </button>
          ))}
        </div>
      )}
    </article>
  );
}
