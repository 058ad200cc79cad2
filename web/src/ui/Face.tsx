import { useState } from "preact/hooks";
import { url } from "../api/client.ts";
import { offline } from "../state/connection.ts";
import { daemon, type Mood } from "../state/daemon.ts";
import { Picture } from "./Picture.tsx";

const MOUTHS: Record<Mood, string> = {
  idle: "M20.5 36.5q3.5 3 7 0",
  working: "M22 38q2.5.8 5-.4",
  waiting: "M24 36.4a1.5 1.7 0 1 0 .01 0",
  asleep: "M22 38h4",
};

/** The words beside it say the same as its mood. */
export function Face({ mood = "idle", large = false }: { mood?: Mood; large?: boolean }) {
  const [failed, setFailed] = useState("");
  const chosen = daemon.value?.face, kind = large ? "face large" : "face";
  const attempt = `${chosen} ${offline.value}`; // so that it is tried again once the daemon is back
  if (!chosen || failed === attempt) return <Bonneted mood={mood} kind={kind} />;
  return (
    <span class={`${kind} chosen`} data-mood={mood} aria-hidden="true">
      <Picture path={url`face?version=${chosen}`} alt="" onError={() => setFailed(attempt)} />
    </span>
  );
}

function Bonneted({ mood, kind }: { mood: Mood; kind: string }) {
  return (
    <svg class={kind} data-mood={mood} viewBox="0 0 48 48" aria-hidden="true">
      <g class="head">
        <circle class="skin" cx="24" cy="29" r="17" />
        <g class="cheeks">
          <circle cx="13.5" cy="35" r="2.8" />
          <circle cx="34.5" cy="35" r="2.8" />
        </g>
        <g transform="rotate(-10 24 16)">
          <circle class="bobble" cx="24" cy="5" r="3.6" />
          <path class="band" d="M8.5 17h31v5.5q-15.5-4-31 0z" />
          <path
            class="bonnet"
            d="M3 15.5C3 10 13 7 24 7s21 3 21 8.5c0 2.5-2.5 4-5.5 4q-15.5-3.6-31 0c-3 0-5.5-1.5-5.5-4z"
          />
        </g>
        {mood === "asleep"
          ? <path class="line" d="M15.5 30.5q2.5 2.2 5 0m7 0q2.5 2.2 5 0" />
          : (
            <g class="eyes">
              <ellipse cx="18" cy="30" rx="1.9" ry="2.5" />
              <ellipse cx="30" cy="30" rx="1.9" ry="2.5" />
            </g>
          )}
        <path class="line" d={MOUTHS[mood]} />
      </g>
    </svg>
  );
}
