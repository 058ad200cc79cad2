import { Unreachable } from "../api/client.ts";
import { type Phrase, rewritten } from "../i18n/phrases.ts";

/** Puts the daemon's sentences, which name commands, into a page's own words. */
export function wording(words: () => { phrases: Phrase[] }) {
  const said = (text: string) => rewritten(text, words().phrases);
  const worded = <Answer>(request: Promise<Answer>) =>
    request.catch((error) =>
      Promise.reject(error instanceof Unreachable ? error : new Error(said(error.message)))
    );
  return { said, worded };
}
