// Loaded with Settings, and not at first.

export const data = {
  backups: {
    title: "Backups",
    about:
      "They are encrypted, and lie on the same disk as the rest. Download one to keep it somewhere else.",
    none: "No backups yet. Make the first one now.",
    now: "Back up now",
    working: "Backing up…",
    done: "Backed up.",
    download: "Download",
    daily: "Back up every day",
    failed: "The last automatic backup failed.",
    reasons: {
      daily: "Daily",
      upgrade: "Before an update",
      manual: "Made by you",
      forgetting: "After forgetting",
    },
    restoring:
      "To restore one, stop Gillie (Ctrl-C where it runs, or `gillie service uninstall`) and run `gillie restore FILE` on its computer. The workspace is not in a backup.",
    setAside: (path: string) =>
      `What a restore replaced is still in \`${path}\`. Delete it once you are sure.`,
  },
  key: {
    title: "Recovery key",
    about:
      "It opens your backups on another computer. Keep it apart from them, on paper or in a password manager.",
    unseen: "You haven’t seen your key yet. Without it, a backup is of no use once this computer is gone.",
    show: "Show the key",
    hide: "Hide the key",
  },
  learning: {
    title: "Learning",
    about:
      "After a quiet while, a model reads what you newly wrote and notes facts about you. Asking to remember always works.",
    label: "Learn from my messages",
  },
  retention: {
    title: "How long things are kept",
    about: "In days; 0 is for ever. Messages and facts stay until you have them forgotten.",
    names: { tool_results_days: "Tool results", screenshots_days: "Screenshots", caches_days: "Caches" },
    notDays: "Enter a number of days, such as 30, or 0 for ever.",
  },
  encryption: {
    title: "Encryption on disk",
    on: "The journal and memory are encrypted. To switch that off, stop Gillie and run `gillie decrypt`.",
    off: "The journal and memory are not encrypted. To switch that on, stop Gillie and run `gillie encrypt`.",
    keyBeside: "The key lies in a file beside the journal, so this does not stop anyone who has the disk.",
  },
  moving: { title: "Moving in and out", in: "Import from another assistant", out: "Export everything" },
};
