// The app's places. A new one is one entry here.

import type { ComponentChild } from "preact";
import type { SourceKind } from "../api/sources.ts";
import type { OpenApproval } from "../api/types.ts";
import { Chat } from "../chat/Chat.tsx";
import { Gone } from "../chat/Gone.tsx";
import { t } from "../i18n/index.ts";
import { FirstRun, settingUp } from "../setup/FirstRun.tsx";
import { agentName, allListed, listed, MAIN, nameOf } from "../state/daemon.ts";
import { link } from "../state/route.ts";
import type { IconName } from "../ui/Icon.tsx";
import { onDemand } from "./onDemand.tsx";

export interface View {
  title: string;
  content: ComponentChild;
  conversation?: string;
  /** The kinds of source whose states it shows, so that no banner is needed. */
  showsSources?: readonly SourceKind[];
  /** Whether the page has this approval's card, so that no banner is needed. */
  answers?(approval: OpenApproval): boolean;
}

export interface Place {
  id: keyof ReturnType<typeof t>["places"];
  icon: IconName;
  address: string;
  /** It is given the parts of the address after its own id. */
  view(parts: string[]): View;
}

function chatView([conversation = MAIN]: string[]): View {
  // Replies are sent from Today with no model, and their conversation must still open.
  const known = listed(conversation), hasRun = conversation !== MAIN && known?.status;
  if (settingUp.value && !hasRun) return { title: agentName.value, content: <FirstRun /> };
  const title = conversation === MAIN ? agentName.value : nameOf(conversation);
  if (!known && allListed.value) return { title, content: <Gone /> };
  const answers = (approval: OpenApproval) => approval.shown_in?.conversation === conversation;
  return { title, conversation, answers, content: <Chat key={conversation} conversation={conversation} /> };
}

const todayView = onDemand("today", async () => (await import("../today/Today.tsx")).todayView);
const tasksView = onDemand("tasks", async () => (await import("../tasks/Tasks.tsx")).tasksView);
const libraryView = onDemand("library", async () => (await import("../library/Library.tsx")).libraryView);
const settingsView = onDemand(
  "settings",
  async () => (await import("../settings/Settings.tsx")).settingsView,
);

export const PLACES: [Place, ...Place[]] = [
  { id: "today", icon: "sun", address: link(), view: todayView },
  { id: "chat", icon: "chat", address: link("chat"), view: chatView },
  { id: "tasks", icon: "tasks", address: link("tasks"), view: tasksView },
  { id: "library", icon: "book", address: link("library"), view: libraryView },
  { id: "settings", icon: "settings", address: link("settings"), view: settingsView },
];
