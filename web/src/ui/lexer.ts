import { Marked, type Token, type TokenizerExtension } from "marked";

/** CommonMark leaves `**注意：**内容` unmarked, because it expects a space after the punctuation. */
const unspacedStrong: TokenizerExtension = {
  name: "unspacedStrong",
  level: "inline",
  tokenizer(source) {
    const [raw, text] = /^\*\*([^*\n]*[\u3001-\u303f\uff01-\uff65”’])\*\*/.exec(source) ?? [];
    return raw && text ? { type: "strong", raw, text, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

const markdown = new Marked({ gfm: true, breaks: true, extensions: [unspacedStrong] });

// A reply is lexed again each time that it grows, which past this length would stall the page.
const LONGEST = 100_000;

/** Undefined for a text that is too long, or nested too deeply, to be laid out. */
export function lex(text: string): Token[] | undefined {
  try {
    return text.length > LONGEST ? undefined : markdown.lexer(text);
  } catch {
    return undefined;
  }
}

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: "\u00a0",
  mdash: "—",
  ndash: "–",
  hellip: "…",
  copy: "©",
  deg: "°",
  euro: "€",
  pound: "£",
  times: "×",
  rarr: "→",
};
const ENTITY = new RegExp(`&(${Object.keys(ENTITIES).join("|")});`, "g");

/** The lexer leaves named entities to an HTML parser, and there is none here. Rare ones stay as written. */
export function decode(text: string): string {
  return text.replace(ENTITY, (_, name: string) => ENTITIES[name]!);
}
