// Loaded with Settings and Tasks, and not at first.

import type { Phrase } from "../phrases.ts";

export const devices = {
  kinds: {
    computer: { name: "Computer", about: "A whole Gillie, with your conversations, memory and tasks" },
    phone: { name: "Phone", about: "The app in its browser, answered by a computer that is online" },
    hands: { name: "Hands only", about: "A server that lends its tools, and gets no conversation or memory" },
    brain: { name: "Hosted brain", about: "Run by someone else, and at work while your devices are off" },
  },
  start: {
    about:
      "Paired devices share one conversation, one memory and one task list, and use each other’s tools. Each still works alone and offline. They meet at a relay, which passes on what they have encrypted and cannot read it.",
    title: "Is this your first device?",
    relayAbout:
      "Open an account at a relay. You can then invite other devices, or borrow its model. To run a relay yourself, use `gillie relay serve` on a server.",
    open: "Connect to a relay",
    relay: "The relay’s address",
    token: "Sign-up token",
    tokenHint: "From whoever runs the relay. Leave it empty if sign-up is open.",
    name: "This device’s name",
    nameHint: "One word, such as laptop. Leave it empty for the computer’s own name.",
    submit: "Connect",
    busy: "Asking the relay…",
  },
  join: {
    title: "Is Gillie on another device already?",
    about: "Make a code there, under Settings → Devices. What both devices have is merged.",
    open: "Join with a code",
    code: "Pairing code",
    codeHint: "Only one that you made yourself: whoever made it gets all that this device shares.",
    submit: "Join",
  },
  list: {
    title: "Your devices",
    about: (relay: string) => `They meet at \`${relay}\`, which sees who writes when, and not what.`,
    addressing: "Begin a message with @ and a device’s name to have it done there.",
    onlyHands: "This device only lends its tools. Invite and revoke on one of your computers.",
    readOnly: "Add and revoke devices in Gillie’s app on your computer.",
    answers: "Answers this phone",
    invitation: "Open invitation",
    states: {
      this: "This device",
      online: "Online",
      offline: "Offline",
      asleep: "Asleep until needed",
      invited: "Invited",
      gone: "Not at the relay",
      unknown: "Unknown",
    },
    heard: (time: string) => `last heard ${time}`,
    noSync: "sync is off",
    noModel: "no model",
    work: (count: number) =>
      `home of ${count.toLocaleString("en")} ${count === 1 ? "item" : "items"} in Tasks`,
    toGo: (count: string) => `events to send: ${count}`,
    toCome: (count: string) => `Catching up. Events to come: ${count}`,
    faults: (forged: number, missing: number) =>
      `Of its letters, ${forged} came changed and were refused, and ${missing} went missing. If that goes on, check the relay.`,
    repeated: (count: number) => `Letters that came twice and were passed over: ${count}`,
    rename: "Rename",
    nameHint: "One word. A route that names this device needs the new name too.",
  },
  revoke: {
    label: "Revoke",
    question: (name: string) =>
      `Shut ${name} out for good? It reads nothing new, and what it has stays on it. Its to-dos, routines and tasks come here.`,
    confirm: "Revoke it",
  },
  withdraw: {
    label: "Withdraw",
    question: (_name: string) => "Withdraw this invitation? Its code stops working.",
    confirm: "Withdraw it",
  },
  invite: {
    title: "Add a device",
    what: "What kind of device?",
    submit: "Make a code",
    code: "Pairing code",
    qr: "The pairing code as a QR code",
    how: {
      computer:
        "On the other computer, paste this under Settings → Devices, or run `gillie device join` with it.",
      phone: "Scan this with the phone’s camera, or open the address in its browser.",
      hands: "On the server, run `gillie device join` with this code, and then `gillie hands`.",
      brain: "Paste this under Devices on your operator’s page.",
    },
    lasts: (time: string) => `It works once, until ${time}, and is not shown again.`,
    gives: {
      computer:
        "Keep it like a password. Whoever uses it gets your conversations, memory and tasks, and can call on your devices, approve, invite and revoke.",
      phone:
        "Keep it like a password. Whoever uses it can read your conversations and memory, chat and approve.",
      hands:
        "Keep it like a password. Whoever uses it gets the calls and files that are meant for that device.",
      brain: "Keep it like a password. Whoever uses it gets your conversations, memory and tasks.",
    },
    brainWarning:
      "A hosted brain is one of your computers, run by someone else. It gets your conversations, memory and tasks, and its operator can read them. It can ask your devices to use their tools, under their own rules, and can invite and revoke devices. Revoke it at any time to end that.",
    needsTls: "A phone’s browser pairs only over HTTPS, and this relay’s address has none.",
    joined: (name: string) => `${name} has joined.`,
    expired: "That code has expired.",
  },
  sync: {
    title: "Sync",
    about: "Files, tool results, secrets, permissions and settings stay where they were made.",
    label: "Share conversations, memory and tasks",
    off: "Switching this off erases this device’s letters from the relay. Calls and approvals go on.",
    toRoutes: "Choose which devices may see what",
  },
  approvers: {
    title: "Approvals",
    about: "This device decides what runs on it. When it asks, you can answer here, or on other devices.",
    who: "Which others may answer for it",
    all: "All my computers and phones",
    only: "Only those I choose",
    warnings: "A phone may also say yes to a warning",
    trust:
      "A phone gets its app from the relay. Whoever controls the relay could serve it a changed app, which reads what the phone reads and answers in your name. Switch this on only if you trust them with deleting, sending and paying.",
  },
  borrow: {
    title: "The relay’s model",
    about:
      "A relay may lend its operator’s model, within an allowance. Unlike all else, it can read those calls.",
    label: "Borrow its model",
    question:
      "Use the relay’s model? The relay and its provider can read all that goes to the model: your messages, what Gillie remembers, and the files and mail that it reads.",
    replaces: (model: string) => `It takes the place of ${model}.`,
    confirm: "Borrow it",
    inUse: (model: string) => `Gillie uses the relay’s model ${model}. The relay can read those calls.`,
    tokens: (count: string) => `${count} tokens`,
    allowance: (spent: string, allowance: string, days: string) =>
      `Your devices have used ${spent} of ${allowance} in the last ${days} days.`,
    model: "Model",
    look: "Show the allowance",
    toChat: "Go to the chat",
    toModels: "Choose another model",
  },
  leaving: {
    title: "Leaving",
    about: "Either way, every device keeps all that it has.",
    leave: {
      label: "Unpair this device",
      question: "Unpair this device? To come back, it needs a new code from another one.",
      confirm: "Unpair it",
    },
    force: "Also if the relay can’t be reached, and the others aren’t told",
    close: {
      label: "Delete the account",
      question: "Delete the account? The relay erases all that it holds, and every device is unpaired.",
      confirm: "Delete it",
    },
  },
  /** The daemon's sentences name commands. */
  phrases: [
    [/, then run gillie device invite --token TOKEN/, ""],
    [/all of what gillie device invite printed/, "all of the code that the other device shows"],
    [/(make another|make a new one) with gillie device invite/, "$1 on the other device"],
    [/run gillie device leave, and pair it anew/, "unpair it below, and pair it anew"],
    [/, or gillie device leave/, ", or unpair this one first"],
    [/To leave without telling the others, add --force/, "To leave without telling the others, tick the box"],
    [/ of your own with gillie setup/, " of your own under Settings → Model"],
    [/run gillie setup there, and start Gillie/, "choose one there"],
    [/run gillie device sync on/, "switch it on under Settings → Devices"],
    [/take it with (gillie device move \S+ )?--force/, "take it by force"],
    [/add device:(\S+) to models\.routes\.\w+/, "tick $1 for it under Settings → Model"],
  ] as Phrase[],
};
