import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Provider, Settings, Setup } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Chooser } from "../setup/Chooser.tsx";
import { refresh } from "../state/daemon.ts";
import { useLoad } from "../state/hooks.ts";
import { Select } from "../ui/Form.tsx";
import { Note } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { TextSetting } from "./controls.tsx";
import { Routes } from "./Routes.tsx";
import { SecretForm } from "./SecretForm.tsx";
import { fixedBy, loadSettings } from "./store.ts";
import { st } from "./words.ts";

const ROLES = ["light", "screen", "embeddings", "images"] as const;

/** The models that can be reached without another key. */
function reachable({ providers, servers, local }: Setup): string[] {
  return [
    ...providers.flatMap(({ id, key, models }) => key ? models.map((name) => `${id}:${name}`) : []),
    ...servers.flatMap(({ provider, models }) => models.map((name) => `${provider}:${name}`)),
    ...local.installed.map((name) => `local:${name}`),
  ];
}

export function Models({ settings }: { settings: Settings }) {
  const words = st().models;
  const [choosing, setChoosing] = useState(!settings.model);
  const [notices, setNotices] = useState<string[]>([]);
  const setup = useLoad(() => api.get<Setup>("setup"), [settings.model]).value;
  const suggestions = setup && reachable(setup);
  const variable = fixedBy("model");

  async function onChosen(said: string[]) {
    await Promise.all([loadSettings(), refresh()]);
    setNotices([words.changed, ...said]);
    setChoosing(false);
  }

  return (
    <>
      <Section title={words.main}>
        <div class="card row">
          <span>
            <b>{settings.model || words.none}</b>
            {settings.base_url && <small>{settings.base_url}</small>}
          </span>
          {!variable && settings.model && (
            <button
              type="button"
              class="small"
              aria-expanded={choosing}
              onClick={() => setChoosing(!choosing)}
            >
              {choosing ? t().common.cancel : words.change}
            </button>
          )}
        </div>
        {variable && <Note text={st().settings.fixed(variable)} />}
        {choosing
          ? <Chooser onChosen={onChosen} />
          : notices.map((text) => <Note key={text} role="status" text={text} />)}
      </Section>
      <Section title={words.fallbacks} about={words.fallbacksAbout}>
        <TextSetting
          name="models.fallbacks"
          label={words.fallbacksLabel}
          hint={words.format}
          value={settings.models.fallbacks.join(", ")}
          parse={(text) => text.split(/[,，、\s]+/).filter(Boolean)}
          suggestions={suggestions}
        />
      </Section>
      <Section title={words.roles} about={words.rolesAbout}>
        <div class="grid">
          {ROLES.map((role) => (
            <TextSetting
              key={role}
              name={`models.${role}`}
              label={words.role[role]}
              placeholder={words.unset}
              value={settings.models[role]}
              suggestions={suggestions}
            />
          ))}
        </div>
      </Section>
      <Routes settings={settings} reachable={suggestions ?? []} />
      {setup && <Keys providers={setup.providers.filter(({ needs_key }) => needs_key)} />}
    </>
  );
}

function Keys({ providers }: { providers: Provider[] }) {
  const [id, setId] = useState("");
  const provider = providers.find((each) => each.id === id) ?? providers[0];
  if (!provider) return null;
  const options = providers.map((each) => [each.id, `${each.name} (${each.id}:…)`] as const);
  return (
    <Section title={st().models.keys} about={st().models.keysAbout}>
      <Select label={t().setup.provider} value={provider.id} options={options} onValue={setId} />
      <SecretForm
        key={provider.id}
        name={provider.secret}
        host={new URL(provider.base_url).hostname}
        label={t().setup.key}
      />
    </Section>
  );
}
