import type { ComponentChild } from "preact";
import { KINDS } from "../../api/sources.ts";
import type { View } from "../../shell/places.tsx";
import { sourceLink } from "../../state/route.ts";
import { Page } from "../../ui/Page.tsx";
import { st } from "../words.ts";
import { AddPlugin } from "./AddPlugin.tsx";
import { AddSource } from "./AddSource.tsx";
import { SourcePage } from "./SourcePage.tsx";
import { c } from "./words.ts";

/** `connections/NAME` is a source, and `connect/KIND` adds one. */
export function connectionView(topic: string, part: string): View | undefined {
  const back = { address: sourceLink(), name: st().settings.topics.connections.name };
  const view = (title: string, body: ComponentChild) => (
    { title, showsSources: KINDS, content: <Page key={`${topic}/${part}`} back={back}>{body}</Page> }
  );
  if (topic === "connections") return view(part, <SourcePage name={part} />);
  const kind = topic === "connect" && KINDS.find((each) => each === part);
  if (kind === "plugin") return view(c().kinds.plugin.name, <AddPlugin />);
  return kind ? view(c().kinds[kind].name, <AddSource kind={kind} />) : undefined;
}
