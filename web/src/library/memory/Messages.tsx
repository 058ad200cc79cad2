// Past messages, each with the way to its run and the ways to forget it.

import { useState } from "preact/hooks";
import { date } from "../../i18n/format.ts";
import { lookUp } from "../../i18n/index.ts";
import { agentName, nameOf } from "../../state/daemon.ts";
import { replayLink } from "../../state/route.ts";
import { dotted } from "../../ui/Row.tsx";
import { at } from "../addresses.ts";
import type { Message } from "../types.ts";
import { l } from "../words.ts";
import { importedFrom } from "./FactText.tsx";

const SHORT = 320; // characters

export function Messages({ messages }: { messages: Message[] }) {
  if (!messages.length) return null;
  return (
    <ul class="card rows plain">
      {messages.map((message) => <MessageRow key={message.event} {...message} />)}
    </ul>
  );
}

function MessageRow({ text, time, event, conversation, title, run, origin, speaker, related }: Message) {
  const words = l().message;
  if (text === null) return <li class="entry muted">{words.forgotten}</li>;
  const roles = { owner: words.you, user: words.you, agent: agentName.value, assistant: words.assistant };
  const who = speaker && (lookUp(roles, speaker) ?? speaker);
  return (
    <li class="entry">
      <Excerpt text={text} />
      <p class="marks">
        {dotted(who, origin ? title : nameOf(conversation), origin && importedFrom(origin), date(time))}
        {related && <span class="badge">{words.related}</span>}
      </p>
      <p class="links">
        {run && <a href={replayLink(run)}>{words.run}</a>}
        <a href={at("forget", "message", event)}>{words.forget}</a>
        {/* The others are on the page of conversations. */}
        {origin && <a href={at("forget", "conversation", conversation)}>{words.forgetAll}</a>}
      </p>
    </li>
  );
}

export function Excerpt({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const characters = [...text];
  const long = characters.length > SHORT;
  return (
    <>
      <p class="verbatim" dir="auto">{long && !whole ? `${characters.slice(0, SHORT).join("")}…` : text}</p>
      {long && (
        <button
          type="button"
          class="quiet small"
          aria-expanded={whole}
          onClick={() => setWhole(!whole)}
        >
          {whole ? l().message.less : l().message.whole}
        </button>
      )}
    </>
  );
}
