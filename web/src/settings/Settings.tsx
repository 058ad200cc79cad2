import type { ComponentType } from "preact";
import { KINDS } from "../api/sources.ts";
import type { Settings } from "../api/types.ts";
import { lookUp, t } from "../i18n/index.ts";
import type { View } from "../shell/places.tsx";
import { daemon } from "../state/daemon.ts";
import { useLoad, useTask } from "../state/hooks.ts";
import { relayed } from "../state/relayed.ts";
import { link } from "../state/route.ts";
import { signOut } from "../state/session.ts";
import { failedSources } from "../state/sources.ts";
import { Elsewhere } from "../ui/Elsewhere.tsx";
import { Fact } from "../ui/Fields.tsx";
import type { IconName } from "../ui/Icon.tsx";
import { Await, Problem } from "../ui/Note.tsx";
import { Page, Section } from "../ui/Page.tsx";
import { dotted, Row } from "../ui/Row.tsx";
import { Activity } from "./Activity.tsx";
import { Brief } from "./Brief.tsx";
import { Channels } from "./channels/Channels.tsx";
import { Connections } from "./connections/Connections.tsx";
import { connectionView } from "./connections/views.tsx";
import { Data } from "./data/Data.tsx";
import { Devices } from "./devices/Devices.tsx";
import { Health } from "./Health.tsx";
import { Limits } from "./Limits.tsx";
import { Models } from "./Models.tsx";
import { Notifications } from "./Notifications.tsx";
import { Permissions } from "./Permissions.tsx";
import { Recipients } from "./Recipients.tsx";
import { Region } from "./Region.tsx";
import { RELAYED_TOPICS, RelayedOverview } from "./Relayed.tsx";
import { Replay } from "./Replay.tsx";
import { Rules } from "./rules/Rules.tsx";
import { Search } from "./Search.tsx";
import { Secrets } from "./Secrets.tsx";
import { Serving } from "./Serving.tsx";
import { Specialists } from "./Specialists.tsx";
import { Mcp } from "./mcp/Mcp.tsx";
import { Plugins } from "./plugins/Plugins.tsx";
import { Browser } from "./browser/Browser.tsx";
import { Screen } from "./screen/Screen.tsx";
import { Voice } from "./voice/Voice.tsx";
import { Home } from "./home/Home.tsx";
import { watchView } from "./watch/Watch.tsx";
import { loadSettings, settings } from "./store.ts";
import { st } from "./words.ts";

type Words = ReturnType<typeof st>["settings"];
type Topic = keyof Words["topics"];
type Body = ComponentType<{ settings: Settings }>;

const TOPICS: Record<Topic, { icon: IconName; Body: Body }> = {
  model: { icon: "chip", Body: Models },
  connections: { icon: "link", Body: Connections },
  channels: { icon: "chat", Body: Channels },
  devices: { icon: "computer", Body: Devices },
  brief: { icon: "sun", Body: Brief },
  permissions: { icon: "shield", Body: Permissions },
  rules: { icon: "list", Body: Rules },
  secrets: { icon: "key", Body: Secrets },
  notifications: { icon: "bell", Body: Notifications },
  specialists: { icon: "person", Body: Specialists },
  mcp: {
    icon: "terminal",
    Body: () => (
      <>
        <Mcp />
        <Serving />
      </>
    ),
  },
  plugins: { icon: "plus", Body: Plugins },
  browser: { icon: "globe", Body: Browser },
  screen: { icon: "phone", Body: Screen },
  voice: { icon: "microphone", Body: Voice },
  home: { icon: "home", Body: Home },
  activity: { icon: "clock", Body: Activity },
  recipients: { icon: "out", Body: Recipients },
  data: { icon: "folder", Body: Data },
  limits: { icon: "gauge", Body: Limits },
  search: { icon: "search", Body: Search },
  region: { icon: "globe", Body: Region },
  health: { icon: "pulse", Body: Health },
};

const GROUPS: Record<keyof Words["groups"], Topic[]> = {
  basics: ["model", "connections", "brief", "notifications", "region"],
  reach: ["devices", "channels", "voice"],
  safety: ["permissions", "rules", "secrets", "limits"],
  tools: ["search", "browser", "screen", "home", "specialists", "mcp", "plugins"],
  records: ["activity", "recipients", "data", "health"],
};

const isHere = (topic: string) => !relayed.value || RELAYED_TOPICS.includes(topic);

export function settingsView([topic = "", run]: string[]): View {
  if (topic && !isHere(topic)) {
    const back = { address: link("settings"), name: t().places.settings };
    return {
      title: back.name,
      content: (
        <Page back={back}>
          <Elsewhere what="page" />
        </Page>
      ),
    };
  }
  const connection = run && connectionView(topic, run);
  if (connection) return connection;
  if (topic === "watch") return watchView(run);
  const { topics } = st().settings;
  const entry = lookUp(TOPICS, topic);
  if (!entry) return { title: t().places.settings, content: <Overview /> };
  if (topic === "activity" && run) {
    const back = { address: link("settings", topic), name: topics.activity.name };
    return {
      title: st().replay.title,
      content: (
        <Page key={run} back={back}>
          <Replay id={run} />
        </Page>
      ),
    };
  }
  return {
    title: topics[topic as Topic].name,
    showsSources: topic === "connections" ? KINDS : [],
    content: <TopicPage key={topic} Body={entry.Body} />,
  };
}

function TopicPage({ Body }: { Body: Body }) {
  const loaded = useLoad(loadSettings);
  return (
    <Page back={{ address: link("settings"), name: t().places.settings }}>
      <Await of={loaded}>{(first) => <Body settings={settings.value ?? first} />}</Await>
    </Page>
  );
}

function Overview() {
  const words = st().settings;
  const state = daemon.value!;
  const leaving = useTask();
  const now: Partial<Record<Topic, string>> = {
    model: state.model,
    devices: state.devices?.name,
    permissions: st().permissions.modes[state.mode].name,
  };
  const rows = (topics: Topic[]) => (
    <ul class="card rows plain">
      {topics.map((topic) => (
        <Row
          key={topic}
          to={link("settings", topic)}
          icon={TOPICS[topic].icon}
          name={words.topics[topic].name}
          about={dotted(now[topic], words.topics[topic].about)}
        >
          {topic === "connections" && failedSources.value.length > 0 && (
            <span class="badge" data-state="failed">{t().sources.failing(failedSources.value.length)}</span>
          )}
        </Row>
      ))}
    </ul>
  );
  if (relayed.value) {
    return <RelayedOverview>{rows((Object.keys(TOPICS) as Topic[]).filter(isHere))}</RelayedOverview>;
  }
  return (
    <Page>
      {(Object.keys(GROUPS) as (keyof typeof GROUPS)[]).map((group) => (
        <Section key={group} title={words.groups[group]}>{rows(GROUPS[group])}</Section>
      ))}
      <dl class="facts">
        <Fact name={words.workspace}>
          <code>{state.workspace}</code>
        </Fact>
        <Fact name={words.version}>
          {state.version} · <a href="/licenses.txt" target="_blank">{words.licences}</a>
        </Fact>
      </dl>
      <Problem text={leaving.error} />
      <div class="actions">
        <button type="button" onClick={() => leaving.run(signOut)}>{words.signOut}</button>
      </div>
    </Page>
  );
}
