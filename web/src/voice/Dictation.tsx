// What is said goes into the draft, for the owner to read and send.

import { useEffect, useRef, useState } from "preact/hooks";
import { explain, request } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { daemon } from "../state/daemon.ts";
import { draftOf, write } from "../state/drafts.ts";
import { useEvery } from "../state/hooks.ts";
import { Icon } from "../ui/Icon.tsx";
import { Busy, Problem } from "../ui/Note.tsx";
import { hush } from "./speaking.ts";

const LONGEST_MS = 590_000; // just under what the daemon takes
const NO_SPEECH = "No speech was heard"; // as in src/gillie/models/voice/service.py

interface State {
  step: "idle" | "opening" | "recording" | "transcribing";
  error?: string;
  /** A recording that could not be transcribed, and is kept for another try. */
  kept?: Blob;
}

async function microphone(): Promise<MediaRecorder> {
  if (!navigator.mediaDevices || typeof MediaRecorder === "undefined") throw new Error(t().voice.insecure);
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(error.name === "NotAllowedError" ? t().voice.denied : t().voice.noMicrophone);
  });
  return new MediaRecorder(stream, { audioBitsPerSecond: 32_000 });
}

export function useDictation(conversation: string, onText: () => void) {
  const [state, setState] = useState<State>({ step: "idle" });
  const live = useRef({ open: true, wanted: true, recorder: undefined as MediaRecorder | undefined }).current;

  async function transcribe(recording: Blob) {
    setState({ step: "transcribing" });
    try {
      const { text } = await request<{ text: string }>("voice/transcriptions", {
        method: "POST",
        body: recording,
      });
      const before = draftOf(conversation).value.text;
      write(conversation, /\S$/.test(before) ? `${before} ${text}` : before + text);
      setState({ step: "idle" });
      onText();
    } catch (failure) {
      const error = explain(failure);
      setState({ step: "idle", error, kept: error.startsWith(NO_SPEECH) ? undefined : recording });
    }
  }

  async function start() {
    hush();
    setState({ step: "opening" });
    try {
      const recorder = await microphone(), pieces: Blob[] = [];
      const release = () => recorder.stream.getTracks().forEach((track) => track.stop());
      if (!live.open) return release();
      const limit = setTimeout(() => recorder.stop(), LONGEST_MS);
      recorder.ondataavailable = ({ data }) => pieces.push(data);
      recorder.onstop = () => {
        clearTimeout(limit);
        release();
        if (live.wanted) transcribe(new Blob(pieces, { type: pieces[0]?.type }));
        else setState({ step: "idle" });
      };
      Object.assign(live, { recorder, wanted: true });
      recorder.start();
      setState({ step: "recording" });
    } catch (error) {
      setState({ step: "idle", error: explain(error) });
    }
  }

  function end(wanted: boolean) {
    if (live.recorder?.state !== "recording") return;
    live.wanted = wanted;
    live.recorder.stop();
  }

  // Leaving the page turns the microphone off, and what was said still reaches the draft.
  useEffect(() => () => {
    live.open = false;
    end(true);
  }, []);
  return { ...state, start, end, transcribe };
}

type Props = { dictation: ReturnType<typeof useDictation> };

export function Microphone({ dictation: { step, start, end } }: Props) {
  const on = step === "recording", name = on ? t().voice.finish : t().voice.dictate;
  if (!daemon.value?.voice?.hears && !on) return null;
  return (
    <button
      type="button"
      class={on ? "danger round" : "quiet round"}
      aria-label={name}
      title={name}
      disabled={!on && step !== "idle"}
      onClick={() => on ? end(true) : start()}
    >
      <Icon name={on ? "check" : "microphone"} />
    </button>
  );
}

export function DictationStatus({ dictation: { step, error, kept, end, transcribe } }: Props) {
  if (step === "transcribing") return <Busy text={t().voice.transcribing} />;
  if (step === "recording") return <Recording onDiscard={() => end(false)} />;
  return (
    <Problem text={error ?? ""}>
      {kept && (
        <button type="button" class="small" onClick={() => transcribe(kept)}>{t().common.retry}</button>
      )}
    </Problem>
  );
}

function Recording({ onDiscard }: { onDiscard(): void }) {
  const began = useRef(Date.now()).current, [seconds, setSeconds] = useState(0);
  useEvery(250, true, () => setSeconds(Math.floor((Date.now() - began) / 1000)));
  return (
    <div class="recording">
      <span role="status">{t().voice.listening}</span>
      <time>{Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}</time>
      <button type="button" class="quiet small" onClick={onDiscard}>{t().voice.discard}</button>
    </div>
  );
}
