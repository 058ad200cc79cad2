import { t } from "../i18n/index.ts";
import { daemon, MAIN, mood } from "../state/daemon.ts";
import { write } from "../state/drafts.ts";
import { Face } from "../ui/Face.tsx";
import { Naming } from "./Naming.tsx";

export function Welcome({ conversation }: { conversation: string }) {
  const words = t().welcome;
  function begin(text: string) {
    write(conversation, text);
    document.getElementById("composer")?.focus();
  }
  return (
    <div class="welcome">
      <Face mood={mood.value} large />
      <h2>{conversation === MAIN ? words.title : words.sideTitle}</h2>
      <p class="muted">{conversation === MAIN ? words.about : words.sideAbout}</p>
      {conversation === MAIN && !daemon.value!.name && <Naming />}
      {conversation === MAIN && (
        <ul class="plain">
          {words.ideas.map((idea) => (
            <li key={idea}>
              <button type="button" onClick={() => begin(idea)}>{idea}</button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
