import { api, url } from "../api/client.ts";
import type { Prompt } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { Block } from "../ui/Exact.tsx";
import { Fact, Fields } from "../ui/Fields.tsx";
import { Await } from "../ui/Note.tsx";
import { st } from "./words.ts";

/** The request behind one of the model's replies, word for word. */
export function PromptView({ event }: { event: string }) {
  const words = st().replay;
  const prompt = useLoad(() => api.get<Prompt>(url`events/${event}/prompt`));
  return (
    <Await of={prompt}>
      {({ system, tools, messages }) => (
        <dl class="facts">
          <Fact name={words.instructions} wide>
            <Block text={system} />
          </Fact>
          <Fact name={words.tools} wide>
            <code>{tools.join(", ")}</code>
          </Fact>
          {messages.map((message, index) => (
            <Fact key={index} name={words.roles[message.role]} wide>
              {message.text && <Block text={message.text} />}
              {message.calls.map((call, place) => (
                <dl key={place} class="facts">
                  <Fact name={words.call}>
                    <code>{call.name}</code>
                  </Fact>
                  <Fields values={call.arguments} />
                </dl>
              ))}
              {message.images > 0 && <p class="hint">{t().call.images}: {message.images}</p>}
            </Fact>
          ))}
        </dl>
      )}
    </Await>
  );
}
