import { useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import type { Settings } from "../../api/types.ts";
import { language } from "../../i18n/index.ts";
import { offline } from "../../state/connection.ts";
import { useEvery, useLoad } from "../../state/hooks.ts";
import { relayed } from "../../state/relayed.ts";
import { Adder } from "../../ui/Editor.tsx";
import { Elsewhere } from "../../ui/Elsewhere.tsx";
import { Select } from "../../ui/Form.tsx";
import { Await } from "../../ui/Note.tsx";
import { Saving, useChoice } from "../controls.tsx";
import { fixedBy, save } from "../store.ts";
import { ChannelCard } from "./ChannelCard.tsx";
import { AddChannel } from "./Forms.tsx";
import type { Channel, Pairing } from "./types.ts";
import { c, worded } from "./words.ts";

const LANGUAGE = "channels.language";

export function Channels({ settings }: { settings: Settings }) {
  const words = c(), loaded = useLoad(() => api.get<Channel[]>("channels"));
  const [first, setFirst] = useState<Pairing | undefined>(undefined);
  // A poll that completes is no event, so health can only be asked for.
  useEvery(
    relayed.value ? 10_000 : 2_000,
    !offline.value,
    () => document.hidden || loaded.busy || loaded.reload(),
  );
  const change = <Answer,>(request: Promise<Answer>) => worded(request).finally(loaded.reload);

  async function added(made: Pairing) {
    // A first channel speaks as the app does. The menu below shows if that could not be saved.
    if (!loaded.value?.length && language.value === "zh-CN") {
      await save(LANGUAGE, "zh").catch(() => undefined);
    }
    await loaded.reload();
    setFirst(made);
  }

  return (
    <>
      <p class="hint">{words.about}</p>
      {relayed.value && <Elsewhere what="channels" />}
      <Await of={loaded}>
        {(all) => (
          <>
            {!all.length && <p class="empty">{words.empty}</p>}
            {all.map((channel) => (
              <ChannelCard
                key={channel.name}
                channel={channel}
                path={url`channels/${channel.name}`}
                change={change}
                first={first?.name === channel.name ? first : undefined}
              />
            ))}
            {!relayed.value && (
              <Adder label={words.add.title}>
                {(close) => (
                  <AddChannel taken={all.map(({ name }) => name)} onAdded={added} onClose={close} />
                )}
              </Adder>
            )}
            {!relayed.value && all.length > 0 && <Language value={settings.channels.language} />}
          </>
        )}
      </Await>
    </>
  );
}

function Language({ value }: { value: Settings["channels"]["language"] }) {
  const { task, ...choice } = useChoice(value, (next) => save(LANGUAGE, next));
  return (
    <Saving task={task} name={LANGUAGE}>
      <Select
        {...c().language}
        {...choice}
        options={[["en", "English"], ["zh", "简体中文"]]}
        disabled={!!fixedBy(LANGUAGE)}
      />
    </Saving>
  );
}
