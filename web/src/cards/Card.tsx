// What a tool found, drawn by code from its receipt. All of it is strangers' text, and stays text.

import type { Card as Found } from "../api/sources.ts";
import { Chart } from "./Chart.tsx";
import { Drawing } from "./Drawing.tsx";
import { Events } from "./Events.tsx";
import { Mails } from "./Mails.tsx";

export function Card({ card }: { card: Found }) {
  switch (card.kind) {
    case "mail":
      return <Mails messages={card.messages} />;
    case "events":
      return <Events events={card.events} />;
    case "chart":
      return <Chart chart={card} />;
    case "picture":
      return <Drawing {...card} />;
    default: // a newer daemon's
      return null;
  }
}
