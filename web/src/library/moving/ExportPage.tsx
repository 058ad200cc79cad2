import { link } from "../../state/route.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Note } from "../../ui/Note.tsx";
import { l } from "../words.ts";

export function ExportPage() {
  const words = l().exporting;
  return (
    <>
      <p class="hint">{words.about}</p>
      <Note tone="warning" text={words.open} />
      <div class="actions">
        <a class="button" href="/api/export" download>
          <Icon name="in" />
          {words.download}
        </a>
      </div>
      <p class="hint">
        {words.backups} <a href={link("settings", "data")}>{words.toBackups}</a>
      </p>
    </>
  );
}
