// What came before the latest page of a conversation. Only what is near the screen is drawn.

import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { offline } from "../state/connection.ts";
import { useTask } from "../state/hooks.ts";
import { dropEarlier, loadEarlier, type Page, timelineOf } from "../state/timeline.ts";
import { Problem } from "../ui/Note.tsx";
import { Transcript } from "./Transcript.tsx";

const FETCH_WITHIN = "400% 0px", DRAW_WITHIN = "200% 0px";
/** Pages to a bundle. Each box costs a little in every frame, so far ones share one. */
const BUNDLE = 20;

export function Earlier({ conversation }: { conversation: string }) {
  const timeline = timelineOf(conversation), pages = timeline.earlier.value;
  const [heights] = useState(() => new Map());
  useEffect(() => () => dropEarlier(conversation), []);
  return (
    <>
      {(pages[0]?.more ?? timeline.more.value) && <More conversation={conversation} pages={pages.length} />}
      {bundled(pages).map(([name, bundle]) => (
        <Stretch key={name} name={name} heights={heights}>
          {() =>
            bundle.map(({ start, events }) => (
              <Stretch key={start} name={`from ${start}`} heights={heights}>
                {() => <Transcript conversation={conversation} events={events} />}
              </Stretch>
            ))}
        </Stretch>
      ))}
    </>
  );
}

/** Counted from the newest page, so that none changes its bundle when an older one comes. */
function bundled(pages: Page[]): [name: string, pages: Page[]][] {
  const bundles: [string, Page[]][] = [];
  for (let end = pages.length; end > 0; end -= BUNDLE) {
    bundles.unshift([`to ${pages[end - 1]!.start}`, pages.slice(Math.max(end - BUNDLE, 0), end)]);
  }
  return bundles;
}

/** Tells `onChange` whenever the element comes within `margin` of the screen, or leaves it. */
function useNearness(
  element: RefObject<HTMLElement | null>,
  margin: string,
  onChange: (near: boolean) => void,
) {
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => onChange(seen.at(-1)!.isIntersecting), {
      root: element.current!.closest(".scroller"),
      rootMargin: margin,
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
}

/** It presses itself as the reader comes near. The button is for a screen reader, and for after a failure. */
function More({ conversation, pages }: { conversation: string; pages: number }) {
  const box = useRef<HTMLDivElement>(null), [near, setNear] = useState(false), task = useTask();
  const load = () => task.run(() => loadEarlier(conversation));
  useNearness(box, FETCH_WITHIN, setNear);
  useEffect(() => void (near && !offline.value && load()), [near, pages, offline.value]);
  return (
    <div class="earlier" ref={box}>
      <button type="button" class="small" aria-disabled={task.busy} onClick={load}>{t().chat.earlier}</button>
      <Problem text={task.error} />
    </div>
  );
}

interface Props {
  name: string;
  /** By name. They outlast the boxes, which go with their bundle. */
  heights: Map<string, number | undefined>;
  children(): ComponentChildren;
}

/** Far from the screen it is an empty box of the height that it had, unless the keyboard is in it. */
function Stretch({ name, heights, children }: Props) {
  const box = useRef<HTMLDivElement>(null), [height, setHeight] = useState(heights.get(name));
  useNearness(box, DRAW_WITHIN, (near) => {
    const wanted = near || box.current?.contains(document.activeElement);
    heights.set(name, wanted ? undefined : box.current?.getBoundingClientRect().height);
    setHeight(heights.get(name));
  });
  return (
    <div class="stretch" ref={box} style={{ height: height === undefined ? "" : `${height}px` }}>
      {height === undefined && children()}
    </div>
  );
}
