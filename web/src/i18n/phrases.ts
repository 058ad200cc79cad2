// The daemon speaks English, and names commands where the app has buttons.

/** Some of the daemon's words, and what takes their place. */
export type Phrase = [RegExp, string | ((found: string, ...groups: string[]) => string)];

export const rewritten = (text: string, phrases: Phrase[]) =>
  phrases.reduce((said, [old, better]) => said.replace(old, better as string), text);
