const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  back: "m14.5 6-6 6 6 6",
  chat: "M4 7a3 3 0 0 1 3-3h10a3 3 0 0 1 3 3v6.5a3 3 0 0 1-3 3h-6.5L6 20v-3.7a3 3 0 0 1-2-2.8z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  checks: "m2 12.5 4.5 4.5L16 7.5M12 16l1 1 9.5-9.5",
  chip: "M7 7h10v10H7zM10 3.5V7M14 3.5V7M10 17v3.5M14 17v3.5M3.5 10H7M3.5 14H7M17 10h3.5M17 14h3.5",
  clip:
    "m19.5 11.5-7.3 7.3a4.6 4.6 0 0 1-6.5-6.5l7.6-7.6a3.1 3.1 0 0 1 4.4 4.4l-7.6 7.6a1.5 1.5 0 0 1-2.2-2.2L15 7.5",
  clock: "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM12 7.5V12l3 2",
  close: "m6.5 6.5 11 11m0-11-11 11",
  copy: "M9 9h11v11H9zM5.5 15H4V4h11v1.5",
  denied: "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM6 6l12 12",
  down: "M12 5v14m-6-6 6 6 6-6",
  file: "M6 3.5h7.5L18.5 8.5v12H6zM13 4v5h5",
  gauge: "M5 18a8.5 8.5 0 1 1 14 0zM12 14l3.5-5",
  globe:
    "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM3.5 12h17M12 3.5c-4.5 4.5-4.5 12.5 0 17 4.5-4.5 4.5-12.5 0-17z",
  info: "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM12 11v5M12 7.8V8",
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.3 19.5 4M16.5 7l3 3",
  list: "M10 7h10M10 12h10M10 17h10M4.5 7H6M4.5 12H6M4.5 17H6",
  menu: "M4 7h16M4 12h16M4 17h10",
  next: "m9.5 6 6 6-6 6",
  out: "M13.5 4.5h6v6M19 5l-8 8M18 14.5v5H4.5V6h5",
  pause: "M9 6v12M15 6v12",
  play: "M8 5.5v13L18.5 12z",
  plus: "M12 5v14M5 12h14",
  pulse: "M3 12h4l2.5-6.5 5 13L17 12h4",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  send: "M12 19V5m-6 6 6-6 6 6",
  settings:
    "M4 8h8m5 0h3M4 16h3m5 0h8M14.5 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM9.5 13.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  shield: "M12 3 5 6v5.5c0 4.5 3 7.8 7 9.5 4-1.7 7-5 7-9.5V6z",
  spinner: "M12 4a8 8 0 1 0 8 8",
  stop: "M7 7h10v10H7z",
  undo: "M8.5 5 4 9.5 8.5 14M4.5 9.5h10a5 5 0 0 1 0 10H10",
  unknown:
    "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM9.5 9.8a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2.9-1.2 1.7M12 16.5v.2",
};

export type IconName = keyof typeof PATHS;

/** Always beside words, or in a control that has a label. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
