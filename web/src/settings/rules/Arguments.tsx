// A form for any tool's arguments, made from its schema, so that nobody has to write JSON.

import type { Arguments } from "../../api/events.ts";
import type { Tool } from "../../api/types.ts";
import { lookUp } from "../../i18n/index.ts";
import { fieldName } from "../../ui/Fields.tsx";
import { Check, TextArea, TextField } from "../../ui/Form.tsx";
import { st } from "../words.ts";

export type Typed = Record<string, string>;

const MANY_LINES = ["command", "content", "old", "new"];
// An empty file, or an edit that only removes, is a call like any other.
const MAY_BE_EMPTY = ["content", "new"];

export function ArgumentFields(
  { tool: { schema }, typed, onTyped }: { tool: Tool; typed: Typed; onTyped(typed: Typed): void },
) {
  const words = st().trial;
  function field([name, { type = "" }]: [string, { type?: string }]) {
    const value = lookUp(typed, name) ?? "";
    const onValue = (text: string) => onTyped({ ...typed, [name]: text });
    if (type === "boolean") {
      return (
        <Check
          key={name}
          label={fieldName(name)}
          checked={!!value}
          onValue={(on) => onValue(on ? "true" : "")}
        />
      );
    }
    const needed = schema.required?.includes(name);
    const hint = lookUp(words.formats, type);
    const Input = hint || MANY_LINES.includes(name) ? TextArea : TextField;
    return (
      <Input
        key={name}
        label={needed ? fieldName(name) : words.optional(fieldName(name))}
        hint={hint}
        required={needed && !MAY_BE_EMPTY.includes(name)}
        value={value}
        onValue={onValue}
      />
    );
  }
  return <>{Object.entries(schema.properties).map(field)}</>;
}

/** It may throw a sentence. What does not fit its type goes as it is, and the daemon says what is wrong. */
export function argumentsFrom({ schema }: Tool, typed: Typed): Arguments {
  return Object.fromEntries(
    Object.entries(schema.properties).flatMap(([name, { type }]) => {
      const text = lookUp(typed, name) ?? "";
      return text || schema.required?.includes(name) ? [[name, valueOf(text, type)]] : [];
    }),
  );
}

function valueOf(text: string, type?: string): unknown {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  if (type === "boolean") return !!text;
  if (type === "array") return lines;
  if (type === "object") return Object.fromEntries(lines.map(pair));
  return (type === "integer" || type === "number") && Number.isFinite(Number(text)) ? Number(text) : text;
}

function pair(line: string): [string, string] {
  const [, name, value] = line.match(/^(.+?)\s*[:：]\s*(.*)$/) ?? [];
  if (!name) throw new Error(st().trial.notAPair(line));
  return [name, value!];
}
