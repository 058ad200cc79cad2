import { useEffect } from "preact/hooks";
import { api } from "../../api/client.ts";
import type { Download, Settings } from "../../api/types.ts";
import { voice as en } from "../../i18n/en/voice.ts";
import { size } from "../../i18n/format.ts";
import { Progress } from "../../setup/Local.tsx";
import { refresh } from "../../state/daemon.ts";
import { useEvery, useLoad, useTask } from "../../state/hooks.ts";
import { Await, Note, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { AloudSwitch, Listen } from "../../voice/Listen.tsx";
import { hush } from "../../voice/speaking.ts";
import { TextSetting } from "../controls.tsx";
import { fixedBy, loadSettings, save } from "../store.ts";
import { Faces } from "./Faces.tsx";
import { v } from "./words.ts";

type Job = "transcription" | "speech";

interface Standing {
  problem: string;
  /** Why no model can run on this computer. */
  unavailable: string;
  local: { name: string; download_bytes: number; installed: boolean; recommended: boolean }[];
}

type Overview = Record<Job, Standing> & { download: Download };

const isUnderWay = (download?: Download) =>
  download?.state === "downloading" || download?.state === "preparing";

export function Voice({ settings }: { settings: Settings }) {
  const words = v(), { transcription, speech, images } = settings.models;
  const loaded = useLoad(() => api.get<Overview>("voice"), [transcription, speech]);
  const download = loaded.value?.download;
  useEvery(500, isUnderWay(download) && !loaded.busy, loaded.reload);
  useEffect(() => {
    if (download?.state === "done") Promise.allSettled([loadSettings(), refresh()]);
  }, [download?.state, download?.name]);
  useEffect(() => hush, []);
  return (
    <Await of={loaded}>
      {(overview) => (
        <>
          <Section title={words.transcription.title} about={words.transcription.about}>
            <Choices job="transcription" model={transcription} overview={overview} reload={loaded.reload} />
            <TextSetting
              name="voice.language"
              label={words.language}
              hint={words.languageHint}
              value={settings.voice.language}
              suggestions={["en", "zh", "de", "es", "fr", "ja"]}
            />
          </Section>
          <Section title={words.speech.title} about={words.speech.about}>
            <Choices job="speech" model={speech} overview={overview} reload={loaded.reload} />
            {speech && !speech.startsWith("local:") && (
              <TextSetting name="voice.speaker" label={words.speaker} value={settings.voice.speaker} />
            )}
            <AloudSwitch />
            <Listen
              id="sample"
              text={/^local:(?!.*zh_)/.test(speech) ? en.sample : words.sample}
              label={words.hear}
            />
          </Section>
          <Section title={words.pictures} about={words.picturesAbout}>
            <TextSetting name="models.images" label={words.images} hint={words.imagesHint} value={images} />
          </Section>
          <Faces canDraw={!!images} />
        </>
      )}
    </Await>
  );
}

interface Props {
  job: Job;
  model: string;
  overview: Overview;
  reload(): Promise<void>;
}

function Choices({ job, model, overview: { download, ...jobs }, reload }: Props) {
  const words = v(), { local, problem, unavailable } = jobs[job], setting = `models.${job}`;
  const task = useTask(), ours = local.some(({ name }) => name === download.name);
  const choose = (name: string, installed: boolean) =>
    task.run(() =>
      installed ? save(setting, `local:${name}`) : api.post("voice/download", { name }).then(reload)
    );
  const interrupt = () => task.run(() => api.delete("voice/download").then(reload));
  return (
    <>
      {problem && <Note tone="warning" text={problem} />}
      {unavailable && unavailable !== problem && <Note text={unavailable} />}
      {!unavailable && (
        <ul class="card rows plain">
          {local.map(({ name, download_bytes, installed, recommended }) => (
            <li key={name} class="row">
              <span>
                <b>{name}</b>
                <small>
                  {[recommended && words.recommended, installed ? words.installed : size(download_bytes)]
                    .filter(Boolean).join(" · ")}
                </small>
              </span>
              {installed && model === `local:${name}`
                ? <span class="badge" data-state="ok">{words.inUse}</span>
                : (
                  <button
                    type="button"
                    class="small"
                    aria-label={`${installed ? words.use : words.download} ${name}`}
                    disabled={task.busy || isUnderWay(download) || !!fixedBy(setting)}
                    onClick={() => choose(name, installed)}
                  >
                    {installed ? words.use : words.download}
                  </button>
                )}
            </li>
          ))}
        </ul>
      )}
      {ours && isUnderWay(download) && <Progress download={download} onStop={interrupt} />}
      <Problem text={task.error || (ours ? download.error : "")} />
      <TextSetting name={setting} label={words[job].model} hint={words[job].hint} value={model} />
    </>
  );
}
