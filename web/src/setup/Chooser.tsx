import type { ComponentChildren } from "preact";
import { api } from "../api/client.ts";
import type { Setup } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Await } from "../ui/Note.tsx";
import { ChatGpt } from "./ChatGpt.tsx";
import type { OnChosen } from "./choose.ts";
import { Found, type Source } from "./Found.tsx";
import { Local } from "./Local.tsx";
import { WithAddress, WithKey } from "./WithKey.tsx";

function found(setup: Setup): Source[] {
  const words = t().setup;
  return [
    ...setup.chatgpt.signed_in
      ? [{
        name: "ChatGPT",
        about: words.chatgpt.signedIn,
        endpoint: { provider: "chatgpt" },
        models: [],
      }]
      : [],
    ...setup.providers.flatMap(({ id, name, key, models }) =>
      key ? [{ name, about: words.keyFrom[key], endpoint: { provider: id }, models }] : []
    ),
    ...setup.servers.map(({ provider, name, base_url, models }) => (
      { name, about: words.runningAt(base_url), endpoint: { provider, base_url }, models }
    )),
  ];
}

function Way({ name, about, children }: { name: string; about: string; children: ComponentChildren }) {
  return (
    <Disclosure
      kind="way"
      summary={
        <span>
          <b>{name}</b>
          <small>{about}</small>
        </span>
      }
    >
      {children}
    </Disclosure>
  );
}

/** Every way to give Gillie a model, the least work first. */
export function Chooser({ onChosen }: { onChosen: OnChosen }) {
  const words = t().setup;
  const setup = useLoad(() => api.get<Setup>("setup"));
  return (
    <Await of={setup}>
      {(options) => (
        <>
          {found(options).length > 0 && <h2 class="eyebrow">{words.found}</h2>}
          {found(options).map((source) => (
            <Found key={JSON.stringify(source.endpoint)} source={source} onChosen={onChosen} />
          ))}
          <h2 class="eyebrow">{words.noAccount}</h2>
          <Local local={options.local} onChosen={onChosen} />
          <h2 class="eyebrow">{words.others}</h2>
          <div class="card rows">
            <Way name={words.withKey} about={words.withKeyAbout}>
              <WithKey
                providers={options.providers.filter(({ needs_key }) => needs_key)}
                onChosen={onChosen}
              />
            </Way>
            {!options.chatgpt.signed_in && (
              <Way name={words.chatgpt.title} about={words.chatgpt.about}>
                <ChatGpt look={setup.reload} error={options.chatgpt.error} />
              </Way>
            )}
            <Way name={words.withAddress} about={words.withAddressAbout}>
              <WithAddress onChosen={onChosen} />
            </Way>
          </div>
        </>
      )}
    </Await>
  );
}
