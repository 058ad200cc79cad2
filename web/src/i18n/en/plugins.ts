// Loaded with the Plugins page, and not at first.

export const plugins = {
  about:
    "A plugin is a Python package that adds tools, a source or a channel. None of it runs until you enable it.",
  empty: "No plugin is installed. Install one in Gillie’s Python with `pip`, and it shows up here.",
  states: {
    off: "Off",
    on: "On",
    changed: "Needs enabling again",
    broken: "Can’t load",
    missing: "Not installed",
  },
  changed: "It declares something other than what you agreed to, so it is off.",
  missing: "It was enabled, and its package is gone. Install it again, or disable it.",
  hosts: "Sites",
  anyHost: "Any site",
  folders: "Folders",
  workspace: "The workspace",
  results: "Results are",
  labels: { private: "your private data", untrusted: "what others wrote", health: "health data" },
  listed: (parts: string[]) => parts.join(", "),
  none: "None",
  unlabelled: "nothing sensitive",
  tools: "Tools",
  channel: "Channel",
  speaks: (service: string) => `${service}. Once you pair it, it can write to Gillie as you.`,
  source: "Source",
  reads: (service: string) => `${service}. Once you connect it, it is read in the background.`,
  enable: "Enable",
  question: (name: string) => `Enable ${name}?`,
  trusted:
    "A plugin is trusted code. It runs inside Gillie with all of your power, and can reach your data and secrets whatever it declares. Enable it only if you trust its authors.",
  confirm: "Trust and enable",
  disable: "Disable",
};
