import type { ComponentChildren } from "preact";
import { lookUp, t } from "../i18n/index.ts";
import { Block, Exact } from "./Exact.tsx";

export function humanise(name: string): string {
  const words = name.replace(/_+/g, " ").trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const fieldName = (name: string) => lookUp(t().fields, name) ?? humanise(name);

export function Fact(
  { name, wide, children }: { name: string; wide?: boolean; children: ComponentChildren },
) {
  return (
    <div class={wide ? "fact wide" : "fact"}>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

const isLong = (value: unknown) => typeof value === "string" && (value.length > 160 || value.includes("\n"));

function Value({ value }: { value: unknown }) {
  if (typeof value === "boolean") return <>{value ? t().common.yes : t().common.no}</>;
  if (value === null || value === "") return <span class="muted">{t().common.empty}</span>;
  if (Array.isArray(value)) {
    return (
      <ul class="plain">
        {value.map((item, index) => (
          <li key={index}>
            <Value value={item} />
          </li>
        ))}
      </ul>
    );
  }
  if (typeof value === "object") {
    return (
      <dl class="facts">
        <Fields values={value} />
      </dl>
    );
  }
  return isLong(value) ? <Block text={String(value)} /> : <Exact text={String(value)} />;
}

/** A tool's arguments as the rows of a `dl`, so that nobody has to read JSON. */
export function Fields({ values }: { values: object }) {
  return (
    <>
      {Object.entries(values).map(([name, value]) => (
        <Fact key={name} name={fieldName(name)} wide={isLong(value)}>
          <Value value={value} />
        </Fact>
      ))}
    </>
  );
}
