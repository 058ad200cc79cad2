import type { Behind } from "../api/events.ts";
import { t } from "../i18n/index.ts";
import { Exact } from "../ui/Exact.tsx";
import { Fact } from "../ui/Fields.tsx";

function parts(said: string): [string, string] {
  const [kind = "", ...name] = said.split(":");
  return [kind, name.join(":")];
}

function known(words: Record<string, string>, name: string): string | undefined {
  return Object.hasOwn(words, name) ? words[name] : undefined;
}

function who(said: string): string {
  const words = t().call.authority, [kind, name] = parts(said || "nobody");
  const person = known(words.who, kind) ?? kind;
  const place = kind === "owner" && known(words.places, parts(name)[0]);
  return name ? words.at(person, place || name) : person;
}

/** Under whose identity a call acted, who asked and who approved. */
export function Authority({ of }: { of: Behind }) {
  const words = t().call.authority;
  const facts: [string, string][] = [
    [words.identity, parts(of.identity)[1] || who(of.identity)],
    [words.asked, who(of.asked_by)],
    [words.approved, who(of.approved_by)],
  ];
  return (
    <>
      {facts.map(([name, text]) => (
        <Fact key={name} name={name}>
          <Exact text={text} />
        </Fact>
      ))}
    </>
  );
}
