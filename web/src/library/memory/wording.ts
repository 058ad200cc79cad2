// A fact's scope and last day are part of its words, as src/gillie/memory/wording.py reads them.

import type { Fact } from "../types.ts";

const UNTIL = /\s*[(（](?:until|有效期至)[:：]?\s*\d{4}-\d\d-\d\d[)）]/i;
const SCOPE = /\s*[(（](?:only in|仅限)[:：]\s*[^()（）]+[)）]/i;

export interface Parts {
  text: string;
  scope: string;
  until: string;
}

export function partsOf({ text, scope, until }: Fact): Parts {
  const timeless = until ? text.replace(UNTIL, "") : text;
  return { text: scope ? timeless.replace(SCOPE, "") : timeless, scope, until: until ?? "" };
}

export function joined({ text, scope, until }: Parts): string {
  const topic = scope.replace(/[()（）]/g, " ").trim();
  return text.trim() + (topic && ` (only in: ${topic})`) + (until && ` (until ${until})`);
}
