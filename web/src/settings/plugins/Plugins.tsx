import { api, url } from "../../api/client.ts";
import { plugins as en } from "../../i18n/en/plugins.ts";
import { dictionary } from "../../i18n/index.ts";
import { plugins as zh } from "../../i18n/zh/plugins.ts";
import { useLoad, useTask } from "../../state/hooks.ts";
import { Confirmed } from "../../ui/Confirmed.tsx";
import { Exact } from "../../ui/Exact.tsx";
import { Fact } from "../../ui/Fields.tsx";
import { Await, Note, Problem, Sentence } from "../../ui/Note.tsx";

const p = dictionary({ "en": en, "zh-CN": zh });

interface Plugin {
  name: string;
  package: string;
  version: string;
  about: string;
  labels: (keyof typeof en.labels)[];
  hosts: string[];
  folders: string[];
  channel: string;
  source: string;
  /** Empty where its declaration cannot be read. */
  token: string;
  state: keyof typeof en.states;
  enabled: boolean;
  detail: string;
  tools: string[];
}

const BADGES = { off: "stopped", on: "ok", changed: "waiting", broken: "failed", missing: "failed" };

export function Plugins() {
  const loaded = useLoad(() => api.get<Plugin[]>("plugins"));
  return (
    <>
      <p class="hint">{p().about}</p>
      <Await of={loaded}>
        {(all) =>
          !all.length
            ? (
              <p class="empty">
                <Sentence text={p().empty} />
              </p>
            )
            : (
              <ul class="card rows plain">
                {all.map((each) => <Entry key={each.name} plugin={each} reload={loaded.reload} />)}
              </ul>
            )}
      </Await>
    </>
  );
}

function Entry({ plugin, reload }: { plugin: Plugin; reload(): Promise<void> }) {
  const words = p(), { name, state, token } = plugin, address = url`plugins/${name}`, task = useTask();
  const trouble = state === "changed" || state === "missing" ? words[state] : plugin.detail;
  return (
    <li class="entry">
      <div class="headed">
        <b>
          <Exact text={name} />
        </b>
        <span class="badge" data-state={BADGES[state]}>{words.states[state]}</span>
      </div>
      {plugin.package && <small>{plugin.package} {plugin.version}</small>}
      {token && <Declaration plugin={plugin} />}
      {trouble && <Note tone={state === "changed" ? "warning" : "problem"} text={trouble} />}
      <Problem text={task.error} />
      <div class="actions">
        {(state === "off" || state === "changed") && (
          <Confirmed
            label={words.enable}
            about={name}
            question={words.question(name)}
            confirm={words.confirm}
            onConfirm={() => api.put(address, { token }).finally(reload)}
          >
            <Note tone="warning" text={words.trusted} />
          </Confirmed>
        )}
        {plugin.enabled && (
          <button
            type="button"
            class="small"
            aria-description={name}
            disabled={task.busy}
            onClick={() => task.run(() => api.delete(address).then(reload))}
          >
            {words.disable}
          </button>
        )}
      </div>
    </li>
  );
}

function Declaration({ plugin }: { plugin: Plugin }) {
  const words = p(), { about, hosts, folders, labels, channel, source, tools } = plugin;
  const listed = (parts: string[], none = words.none) => <Exact text={words.listed(parts) || none} />;
  return (
    <>
      <p class="small" dir="auto">
        <Exact text={about} />
      </p>
      <dl class="facts">
        <Fact name={words.hosts}>{listed(hosts.map((host) => host === "*" ? words.anyHost : host))}</Fact>
        <Fact name={words.folders}>
          {listed(folders.map((path) => path === "." ? words.workspace : path))}
        </Fact>
        <Fact name={words.results}>
          {listed(labels.map((label) => words.labels[label]), words.unlabelled)}
        </Fact>
        {channel && <Fact name={words.channel}>{listed([words.speaks(channel)])}</Fact>}
        {source && <Fact name={words.source}>{listed([words.reads(source)])}</Fact>}
        {tools.length > 0 && <Fact name={words.tools}>{listed(tools)}</Fact>}
      </dl>
    </>
  );
}
