// Each kind's own settings, as fields.

import type { Options, SourceKind } from "../../api/sources.ts";
import { Select, TextField } from "../../ui/Form.tsx";
import { c } from "./words.ts";

export type OptionName = keyof ReturnType<typeof c>["options"];

const OF_FILES: Record<SourceKind, OptionName[]> = {
  mail: ["address"],
  calendar: ["notice_minutes"],
  contacts: [],
  messages: ["me", "dates", "zone"],
  feed: [],
  money: ["currency", "dates", "decimal", "spending", "columns"],
  health: ["dates", "decimal", "units"],
  command: ["secret", "seconds"],
  plugin: [],
};

const OF_ACCOUNTS: Partial<Record<SourceKind, OptionName[]>> = {
  mail: ["smtp", "sender_name"],
  calendar: ["default", "notice_minutes"],
};

export const optionsOf = (kind: SourceKind, remote: boolean) =>
  remote ? OF_ACCOUNTS[kind] ?? [] : OF_FILES[kind];

/** People know a mail server as a name and a port. The port tells whether it starts in TLS. */
export function serverUrl(protocol: "imap" | "smtp", typed: string): string {
  if (!typed || typed.includes("://")) return typed;
  const secure = protocol === "imap" ? !/:1?143$/.test(typed) : /:465$/.test(typed);
  return `${protocol}${secure ? "s" : ""}://${typed}`;
}

export function cleaned(typed: Options): Options {
  return Object.fromEntries(
    Object.entries(typed).map((
      [name, text],
    ) => [name, name === "smtp" ? serverUrl(name, text.trim()) : text.trim()]),
  );
}

export function OptionFields(
  { names, values, onValues }: { names: OptionName[]; values: Options; onValues(values: Options): void },
) {
  return (
    <>
      {names.map((name) => {
        const { choices, ...words } = c().options[name];
        const field = {
          value: values[name] ?? "",
          onValue: (text: string) => onValues({ ...values, [name]: text }),
        };
        return choices
          ? (
            <Select
              key={name}
              {...words}
              {...field}
              options={[["", c().workOut], ...Object.entries(choices)]}
            />
          )
          : <TextField key={name} {...words} {...field} />;
      })}
    </>
  );
}
