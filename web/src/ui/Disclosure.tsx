import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon.tsx";

interface Props {
  summary: ComponentChildren;
  children: ComponentChildren;
  kind?: string;
  state?: string;
  open?: boolean;
}

/** One line that opens. What it holds is drawn only while it is open. */
export function Disclosure({ summary, children, kind = "", state, open: atFirst = false }: Props) {
  const [open, setOpen] = useState(atFirst);
  return (
    <details
      class={`disclosure ${kind}`}
      data-state={state}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        {summary}
        <Icon name="next" />
      </summary>
      {open && <div class="disclosed">{children}</div>}
    </details>
  );
}
