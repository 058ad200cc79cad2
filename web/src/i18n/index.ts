import { computed } from "@preact/signals";
import { stored } from "../state/stored.ts";
import { en } from "./en.ts";
import { zh } from "./zh.ts";

export const DICTIONARIES = { "en": en, "zh-CN": zh };
export type Language = keyof typeof DICTIONARIES;

/** Empty follows the browser. */
export const chosenLanguage = stored<Language | "">("language", "");

export const language = computed<Language>(() => {
  if (chosenLanguage.value && chosenLanguage.value in DICTIONARIES) return chosenLanguage.value;
  return navigator.languages.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith("zh") ? "zh-CN" : "en";
});

/** The dictionary in use. A component that calls this is drawn again when the language changes. */
export const t = () => DICTIONARIES[language.value];

/** The same for a dictionary that is loaded with its pages. */
export function dictionary<Words>(words: Record<Language, Words>): () => Words {
  return () => words[language.value];
}

/** Look up a name that came from outside, which may be anything, `constructor` included. */
export function lookUp<Entry>(entries: Record<string, Entry>, name: string): Entry | undefined {
  return Object.hasOwn(entries, name) ? entries[name] : undefined;
}
