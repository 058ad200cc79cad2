import { api } from "../api/client.ts";
import type { Post } from "../api/events.ts";
import type { Tool } from "../api/types.ts";
import { toolName } from "../chat/words.ts";
import { t } from "../i18n/index.ts";
import { useLoad } from "../state/hooks.ts";
import { Check, Select } from "../ui/Form.tsx";
import { Await } from "../ui/Note.tsx";
import { w } from "./words.ts";

const nameOrPattern = (name: string) => /[*?]/.test(name) ? t().common.toolsLike(name) : toolName(name);

export const toolList = (tools: string[] | null) =>
  !tools ? w().tools.usual : tools.map(nameOrPattern).join(t().common.comma) || w().tools.none;

interface Props {
  /** Null for the usual ones. */
  tools: string[] | null;
  /** Only tools of these posts are offered. */
  posts: Post[];
  onTools(tools: string[] | null): void;
}

export function ToolPicker({ tools, posts, onTools }: Props) {
  const words = w().tools;
  const known = useLoad(async () => {
    const offered = (await api.get<Tool[]>("tools")).filter((tool) =>
      posts.some((post) => tool.posts.includes(post))
    );
    return [...new Set([...offered.map(({ name }) => name), ...tools ?? []])]; // with patterns, which are set elsewhere
  });
  return (
    <>
      <Select
        label={words.label}
        value={tools ? "some" : "usual"}
        options={[["usual", words.usual], ["some", words.some]]}
        onValue={(value) => onTools(value === "some" ? [] : null)}
      />
      {tools && (
        <Await of={known}>
          {(names) => (
            <div class="picker" role="group" aria-label={words.some}>
              {names.map((name) => (
                <Check
                  key={name}
                  label={nameOrPattern(name)}
                  checked={tools.includes(name)}
                  onValue={(on) => onTools(on ? [...tools, name] : tools.filter((other) => other !== name))}
                />
              ))}
            </div>
          )}
        </Await>
      )}
    </>
  );
}
