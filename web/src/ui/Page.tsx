import type { ComponentChildren } from "preact";
import { Icon } from "./Icon.tsx";
import { Sentence } from "./Note.tsx";

export function Page(
  { back, children }: { back?: { address: string; name: string }; children: ComponentChildren },
) {
  return (
    <div class="scroller" tabIndex={0}>
      <div class="page">
        {back && (
          <a class="back" href={back.address}>
            <Icon name="back" />
            {back.name}
          </a>
        )}
        {children}
      </div>
    </div>
  );
}

export function Section(
  { title, about, children }: { title: string; about?: string; children: ComponentChildren },
) {
  return (
    <section class="section stack">
      <div>
        <h2>{title}</h2>
        {about && (
          <p class="hint">
            <Sentence text={about} />
          </p>
        )}
      </div>
      {children}
    </section>
  );
}
