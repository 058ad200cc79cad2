import { useLayoutEffect, useRef, useState } from "preact/hooks";

const NEAR_PX = 48;

/** The first part of the list that reaches below `top`. */
function firstBelow(list: Element, top: number): HTMLElement | undefined {
  const parts = [...list.children] as HTMLElement[];
  const found = parts.find((part) => part.offsetTop + part.offsetHeight > top && !part.matches(".earlier"));
  return (found?.matches(".stretch") && firstBelow(found, top)) || found;
}

/** Follow the end of a growing list, unless the reader has gone up to look at something. */
export function useFollowing() {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const anchor = useRef<{ element: HTMLElement; top: number } | undefined>(undefined);
  const [away, setAway] = useState(false);

  /** What the reader looks at stays put while things come and go above it. Safari does not do that itself. */
  function keepPlace(view: HTMLElement) {
    const { element: last, top = 0 } = anchor.current ?? {};
    const moved = last?.isConnected ? last.offsetTop - top : 0;
    if (moved && !following.current) view.scrollTop += moved;
    const element = firstBelow(view.firstElementChild!, view.scrollTop);
    anchor.current = element && { element, top: element.offsetTop };
  }

  function measure() {
    if (!scroller.current) return; // a scroll is reported a frame later, when the chat may have closed
    keepPlace(scroller.current);
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const gap = scrollHeight - scrollTop - clientHeight;
    // Growth alone opens a gap too, so only a move upwards counts as leaving.
    if (gap < NEAR_PX) following.current = true;
    else if (scrollTop < lastTop.current) following.current = false;
    lastTop.current = scrollTop;
    setAway(!following.current && gap > clientHeight / 3);
  }

  function toEnd() {
    following.current = true;
    scroller.current!.scrollTop = scroller.current!.scrollHeight;
  }

  useLayoutEffect(() => {
    const element = scroller.current!;
    const observer = new ResizeObserver(() => {
      if (following.current) toEnd();
      measure();
    });
    observer.observe(element);
    observer.observe(element.firstElementChild!);
    return () => observer.disconnect();
  }, []);

  return {
    scroller,
    away,
    toEnd,
    onScroll: measure,
    /** What the reader opens should stay where it was. */
    onClick(event: MouseEvent) {
      if ((event.target as Element).closest("summary")) following.current = false;
    },
  };
}
