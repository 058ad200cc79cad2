// Settings as a phone behind a relay has them: its own, and the pages that only show things.

import type { ComponentChildren } from "preact";
import { relayViews } from "../state/relayed.ts";
import { Page } from "../ui/Page.tsx";
import { AloudSwitch } from "../voice/Listen.tsx";
import { Test } from "./Notifications.tsx";
import { Push } from "./Push.tsx";
import { Languages } from "./Region.tsx";

export const RELAYED_TOPICS = ["activity", "recipients", "devices", "channels"];

export function RelayedOverview({ children }: { children: ComponentChildren }) {
  const { ThisPhone } = relayViews.value!;
  return (
    <Page>
      {children}
      <Push />
      <Test />
      <AloudSwitch />
      <Languages />
      <ThisPhone />
    </Page>
  );
}
