import type { Settings } from "../api/types.ts";
import { ChoiceSetting, TextSetting } from "./controls.tsx";
import { SecretForm } from "./SecretForm.tsx";
import { change } from "./store.ts";
import { st } from "./words.ts";

const BRAVE = { name: "BRAVE_API_KEY", host: "api.search.brave.com" };

export function Search({ settings: { search } }: { settings: Settings }) {
  const words = st().search;
  // The address belongs to the provider that it was given for.
  const store = (provider: string) => change(() => ({ "search.provider": provider, "search.url": null }));
  return (
    <>
      <ChoiceSetting
        name="search.provider"
        label={words.provider}
        value={search.provider}
        words={words.providers}
        store={store}
      />
      {(search.provider === "searxng" || search.url) && (
        <TextSetting
          name="search.url"
          label={words.address}
          hint={words.addressHint}
          inputMode="url"
          value={search.url}
        />
      )}
      {search.provider === "brave" && <SecretForm {...BRAVE} label={words.key} />}
    </>
  );
}
