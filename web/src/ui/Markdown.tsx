// Markdown becomes Preact nodes and never HTML, so nothing in it can load or run.

import type { MarkedToken, Token, Tokens } from "marked";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { language, t } from "../i18n/index.ts";
import { CopyButton } from "./CopyButton.tsx";
import { decode, lex } from "./lexer.ts";
import { Link, safeAddress } from "./Link.tsx";

const DEEPEST = 24;

export function Markdown({ text }: { text: string }) {
  return useMemo(() => {
    const tokens = lex(text);
    return <div class="markdown">{tokens ? nodes(tokens, 0) : <p class="verbatim">{text}</p>}</div>;
  }, [text, language.value]);
}

function nodes(tokens: Token[], depth: number): ComponentChild[] {
  return tokens.map((token) => depth > DEEPEST ? token.raw : node(token as MarkedToken, depth + 1));
}

function node(token: MarkedToken, depth: number): ComponentChild {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? nodes(token.tokens, depth) : decode(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p dir="auto">{nodes(token.tokens, depth)}</p>;
    case "heading": {
      const Heading = token.depth < 3 ? "h2" : "h3";
      return <Heading dir="auto">{nodes(token.tokens, depth)}</Heading>;
    }
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return <token.type>{nodes(token.tokens, depth)}</token.type>;
    case "br":
    case "hr":
      return <token.type />;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <CodeBlock {...token} />;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{nodes(item.tokens, depth)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return table(token, depth);
    case "link":
      return <Link to={decode(token.href)}>{nodes(token.tokens, depth)}</Link>;
    case "image":
      return (
        <Link to={decode(token.href)}>{t().chat.image(token.text, safeAddress(token.href)?.host ?? "")}</Link>
      );
    case "html":
      if (/^<br\s*\/?>$/i.test(token.raw)) return <br />; // the only way to break a line in a table
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return token.raw;
  }
}

function CodeBlock({ lang, text }: Tokens.Code) {
  return (
    <div class="code">
      <div class="code-head">
        <span>{lang}</span>
        <CopyButton text={text} />
      </div>
      <pre tabIndex={0}><code>{text}</code></pre>
    </div>
  );
}

function table({ header, rows }: Tokens.Table, depth: number) {
  const row = (cells: Tokens.TableCell[], Cell: "th" | "td") => (
    <tr>
      {cells.map((cell, index) => <Cell key={index} data-align={cell.align}>{nodes(cell.tokens, depth)}
      </Cell>)}
    </tr>
  );
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>{row(header, "th")}</thead>
        <tbody>{rows.map((cells) => row(cells, "td"))}</tbody>
      </table>
    </div>
  );
}
