import { useState } from "preact/hooks";
import { download, url } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useTask } from "../state/hooks.ts";
import { Icon } from "../ui/Icon.tsx";
import { Problem } from "../ui/Note.tsx";
import { Picture } from "../ui/Picture.tsx";

/** The file in the workspace, which may have been moved or undone since. */
export function Drawing({ path, alt }: { path: string; alt: string }) {
  const [gone, setGone] = useState(false), saving = useTask();
  const content = url`files/content?path=${path}`;
  if (gone) return <p class="hint">{t().voice.pictureGone(path)}</p>;
  return (
    <figure class="drawing">
      <Picture path={content} alt={alt} loading="lazy" onError={() => setGone(true)} />
      <figcaption>
        <button
          type="button"
          class="quiet small"
          onClick={() => saving.run(() => download(content, path.split(/[\\/]/).at(-1)!))}
        >
          <Icon name="in" />
          {t().voice.savePicture}
        </button>
        <Problem text={saving.error} />
      </figcaption>
    </figure>
  );
}
