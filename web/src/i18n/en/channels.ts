// Loaded with the Channels page, and not at first.

import type { Phrase } from "../phrases.ts";

export const channels = {
  about: "Write to Gillie from where you already are. Every channel leads to the main conversation.",
  empty: "No channel yet. Add one, then send it the pairing code.",
  states: { ok: "Listening", warning: "Needs a look", failed: "Not working", unknown: "Starting" },
  unpaired: "Not paired",
  heard: (when: string) => `Last listened ${when}`,
  add: {
    title: "Add a channel",
    kind: "Service",
    name: "Name",
    nameHint: "What receipts call it. Small letters, digits and hyphens.",
    optional: (label: string) => `${label} (optional)`,
    submit: "Try and add",
    busy: "Trying the connection…",
  },
  login: { label: "Sign in again", submit: "Try and save" },
  owners: {
    title: "Who counts as you",
    none: "Nobody yet. Anyone who has not paired gets no answer.",
    barred: "Not heard: the setting `channels.allowed` leaves this account out.",
    pair: "Get a pairing code",
    code: "Pairing code",
    how: (identity: string) => `Send this code to ${identity} in a private message.`,
    also: { sms: "If you gave a word, begin the text with it." } as Record<string, string>,
    lasts: (until: string) => `It works once, until ${until}. Whoever sends it counts as you.`,
    over: "That code is used, expired or void.",
    paired: "Paired. You can write to Gillie there now.",
    unpair: "Unpair",
    question: (sender: string) => `Stop hearing ${sender} as you?`,
  },
  notify: "Send reminders and reports there",
  approve: "Let me approve requests there",
  neverApproves: "Requests can’t be approved there, since it doesn’t prove who wrote.",
  groups: {
    title: "Groups",
    about: "In a group Gillie has no tools and no memory, and knows nothing about you.",
    states: { invited: "Invited", joined: "Member" },
    feeding: "Feeds the brief",
    join: "Let Gillie in",
    decline: "Decline",
    feed: "Keep its messages for the brief",
    unfeed: "Stop keeping messages",
    unfeedQuestion: "Stop, and erase the messages kept from this group?",
    leave: "Leave",
    question: "Leave this group? The messages kept from it are erased.",
  },
  test: {
    label: "Send a test",
    busy: "Sending…",
    delivered: (to: string) => `The test was delivered to ${to}.`,
    unknown: (to: string) => `The test may not have reached ${to}.`,
    failed: (to: string) => `The test did not reach ${to}.`,
  },
  remove: (name: string) =>
    `Remove ${name}, with its secrets, its pairings and the messages kept from its groups?`,
  language: {
    label: "Language of Gillie’s notices there",
    hint: "For requests, buttons and receipts. Replies follow the language that you write in.",
  },
  /** The forms come in English from the daemon. What a language lacks is shown as it came. */
  forms: {} as Record<string, string>,
  /** The daemon's sentences name commands, where this page has buttons. */
  phrases: [
    [/Sign in again with gillie channel login [\w-]+\./, "Sign in again to mend it."],
    [/: run gillie channel pair [\w-]+\./, ": get a pairing code first."],
    [/: see gillie plugin list\./, ": see Settings › Plugins."],
    [/: gillie channel (list|groups) [^.]+\./, ": it may have changed elsewhere."],
  ] as Phrase[],
};
