// The app's places. A new one is one entry here.

import type { ComponentChild } from "preact";
import { Chat } from "../chat/Chat.tsx";
import { t } from "../i18n/index.ts";
import { settingsView } from "../settings/Settings.tsx";
import { FirstRun, settingUp } from "../setup/FirstRun.tsx";
import { MAIN, nameOf } from "../state/daemon.ts";
import { link } from "../state/route.ts";
import type { IconName } from "../ui/Icon.tsx";

export interface View {
  title: string;
  content: ComponentChild;
  conversation?: string;
}

interface Place {
  id: keyof ReturnType<typeof t>["places"];
  icon: IconName;
  address: string;
  /** It is given the parts of the address after its own id. */
  view(parts: string[]): View;
}

function chatView([conversation = MAIN]: string[]): View {
  if (settingUp.value) return { title: "Gillie", content: <FirstRun /> };
  const title = conversation === MAIN ? "Gillie" : nameOf(conversation);
  return { title, conversation, content: <Chat key={conversation} conversation={conversation} /> };
}

export const PLACES: [Place, ...Place[]] = [
  { id: "chat", icon: "chat", address: link(), view: chatView },
  { id: "settings", icon: "settings", address: link("settings"), view: settingsView },
];
