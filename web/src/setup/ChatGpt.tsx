import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useEvery, useTask } from "../state/hooks.ts";
import { Link, safeAddress } from "../ui/Link.tsx";
import { Busy, Problem } from "../ui/Note.tsx";

/** `look` asks the daemon again. Once signed in, the plan is listed with what was found. */
export function ChatGpt({ look, error }: { look(): unknown; error: string }) {
  const words = t().setup.chatgpt;
  const [address, setAddress] = useState("");
  const task = useTask();
  useEvery(3000, !!address && !error, look);

  async function begin() {
    const { url } = await api.post<{ url: string }>("setup/chatgpt");
    setAddress(url);
    if (safeAddress(url)) open(url, "_blank", "noopener,noreferrer");
    await look();
  }

  return (
    <>
      <p class="hint">{words.hint}</p>
      <div class="actions">
        <button type="button" class="primary" disabled={task.busy} onClick={() => task.run(begin)}>
          {words.start}
        </button>
        {address && !error && <Link to={address}>{words.blocked}</Link>}
      </div>
      {address && !error && <Busy text={words.waiting} />}
      <Problem text={task.error || error} />
    </>
  );
}
