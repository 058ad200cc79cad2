import { useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { Icon } from "./Icon.tsx";

async function copy(text: string): Promise<boolean> {
  if (navigator.clipboard) return await navigator.clipboard.writeText(text).then(() => true, () => false);
  // Over plain HTTP there is only the old way.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  async function onClick() {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), 2000);
  }
  return (
    <button type="button" class="quiet small" onClick={onClick}>
      <Icon name={copied ? "check" : "copy"} />
      <span aria-live="polite">{copied ? t().common.copied : t().common.copy}</span>
    </button>
  );
}
