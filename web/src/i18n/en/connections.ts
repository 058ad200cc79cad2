import type { SourceKind, SourceState } from "../../api/sources.ts";
import type { Phrase } from "../phrases.ts";

interface FieldWords {
  label: string;
  hint?: string;
  placeholder?: string;
}

interface KindWords {
  name: string;
  about: string;
  connect: string;
  /** The field for an account, a link or a command. */
  where?: FieldWords;
  files: string;
  items(count: string, one: boolean): string;
}

const counting = (single: string, many = `${single}s`) => (count: string, one: boolean) =>
  `${count} ${one ? single : many}`;
const field = (words: FieldWords & { choices?: Record<string, string> }) => words;

export const connections = {
  connected: "What is connected",
  add: "Add a connection",
  nothingYet: "Nothing is connected yet",
  begin: "Choose one to begin with. Then you can ask “What is on tomorrow?” or “Did the landlord write?”",
  kinds: {
    mail: {
      name: "Mail",
      about: "Gmail, Outlook, iCloud or any other",
      connect: "Connect your mail",
      where: {
        label: "Mail address",
        placeholder: "you@example.com",
        hint: "For the big providers, the address is enough.",
      },
      files: "An .eml or mbox file. A Maildir or another folder goes by its path.",
      items: counting("message"),
    },
    calendar: {
      name: "Calendar",
      about: "An account, a link or an ICS file",
      connect: "Connect a calendar",
      where: {
        label: "Address or link",
        placeholder: "you@example.com",
        hint:
          "Your address at Google, Outlook, iCloud and the like, a CalDAV server, or a link to subscribe to.",
      },
      files: "An .ics file.",
      items: counting("event"),
    },
    contacts: {
      name: "Contacts",
      about: "So that “mail Sam” finds Sam",
      connect: "Connect your contacts",
      where: {
        label: "Address or link",
        placeholder: "you@example.com",
        hint: "Your address at iCloud, Fastmail and the like, or a CardDAV server.",
      },
      files: "A vCard (.vcf) file.",
      items: counting("contact"),
    },
    messages: {
      name: "Chats",
      about: "Exports from WhatsApp and Telegram",
      connect: "Add exported chats",
      files: "WhatsApp’s .txt or .zip, or Telegram’s result.json.",
      items: counting("message"),
    },
    feed: {
      name: "Feed",
      about: "News by RSS, Atom or JSON Feed",
      connect: "Follow a feed",
      where: {
        label: "Address",
        placeholder: "https://example.com/feed",
        hint: "Of the feed, or of a page that links to one.",
      },
      files: "An RSS, Atom or JSON Feed file.",
      items: counting("entry", "entries"),
    },
    money: {
      name: "Money",
      about: "Your bank’s exports, as charts",
      connect: "Add a bank’s export",
      files: "CSV, Excel or OFX, as your bank gives it.",
      items: counting("payment"),
    },
    health: {
      name: "Health",
      about: "Apple Health, tables and reports",
      connect: "Add health data",
      files: "Apple Health’s export.zip, a table or a medical report. Only trends reach a conversation.",
      items: counting("reading"),
    },
    command: {
      name: "Program",
      about: "One of your own that prints items",
      connect: "Connect a program",
      where: {
        label: "Command",
        placeholder: "~/bin/parcels --json",
        hint:
          "It prints a JSON list of items. It runs on Gillie’s computer with your full power, outside the sandbox.",
      },
      files: "",
      items: counting("item"),
    },
    plugin: {
      name: "Plugin",
      about: "What one of your plugins reads",
      connect: "Connect a plugin’s source",
      where: { label: "Source" },
      files: "",
      items: counting("item"),
    },
  } as Record<SourceKind, KindWords>,
  noPlugin: "No enabled plugin has a source. Enable one under Settings, Plugins.",
  states: {
    fresh: { name: "Up to date", means: "All of it was read.", next: "" },
    stale: {
      name: "Out of date",
      means: "What Gillie knows of it may be old, and its answers say so.",
      next: "Sync it now, or bring it up to date where it comes from.",
    },
    partial: {
      name: "Partly read",
      means: "Some of it has not been read. The rest can be used.",
      next: "Gillie reads it again when it changes.",
    },
    malformed: {
      name: "Unreadable",
      means: "Gillie can’t make sense of what it gives.",
      next: "Mend it, or choose Change to say how it is written.",
    },
    unauthorized: {
      name: "Signed out",
      means: "It doesn’t let Gillie in, so nothing new arrives.",
      next: "Sign in again. If the old way works again, this clears by itself.",
    },
    unavailable: {
      name: "Can’t be reached",
      means: "Gillie can’t get to it, and answers from what it read before.",
      next: "It keeps trying, and this clears by itself once it is back.",
    },
  } as Record<SourceState, { name: string; means: string; next: string }>,
  reading: "Reading",
  readingMeans: "It is connected, and Gillie is reading it for the first time. You can leave this page.",
  syncing: "Syncing…",
  /** `figures` are how many of how many, where that is known. */
  progress: (text: string, _figures?: [string, string]) => `Has read ${text}`,
  asOf: (time: string) => `as of ${time}`,
  neverRead: "It has not been read in full yet.",
  uploadAgain: "Export it again, and upload the newer file.",
  unread: "What could not be read",
  problems: (count: string, one: boolean) => `${count} ${one ? "item" : "items"} in all.`,
  firstOf: (count: number) => ` These are the first ${count}.`,
  gone: "This connection isn’t here. It may have been renamed or removed.",
  details: "Details",
  facts: {
    kind: "Kind",
    where: "Where",
    uploaded: "Uploaded",
    user: "User",
    tried: "Last tried",
    access: "Access",
    onlyRead: "Read-only",
  },
  chores: { sync: "Sync now", signIn: "Sign in again", newer: "Upload a newer file", change: "Change" },
  minutes: { every_minutes: "Sync every", budget_minutes: "Out of date after" },
  removeQuestion: (name: string) =>
    `Remove “${name}”? Gillie erases its password, its upload and all that it read. The account and your own files stay as they are.`,
  removeIt: "Remove it",

  promise: "Gillie tries it before saving it.",
  readsOnly: "Gillie tries it before saving it, and only reads unless you allow more.",
  how: "How to connect it",
  ways: { remote: "Account", link: "Link", upload: "Upload", path: "Path" },
  file: "File",
  path: (files: string) => ({
    label: "File or folder on Gillie’s computer",
    placeholder: "~/Downloads",
    hint: `${files} It is read again whenever it changes.`,
  }),
  more: "More",
  moreOfMail: "More, such as other servers",
  name: { label: "Name", hint: "What you and Gillie call it. Leave it empty for a usual one." },
  next: "Continue",
  connect: "Connect",
  upload: "Upload",
  signIn: "Sign in",
  trying: "Trying it…",
  uploading: "Uploading and trying it…",
  password: { label: "Password", hint: "It goes into the vault. No model ever sees it." },
  newPassword: { label: "Password", hint: "The old one stays unless this one works." },
  newLink: {
    label: "Private link",
    hint: "Paste the whole new address. The old one stays unless this one works.",
  },
  token: { label: "Secret", hint: "It goes into the vault. No model ever sees it." },
  writing: {
    label: (kind: SourceKind): string =>
      kind === "mail" ? "Allow sending and filing mail" : "Allow adding and changing events",
    hint: "Each change still goes by your permissions. Without this, it is read-only.",
    again: "It was signed in for reading only. Sign in again to allow more.",
  },
  workOut: "Let Gillie work it out",
  options: {
    imap: field({ label: "Server for reading (IMAP)", placeholder: "imap.example.com:993" }),
    smtp: field({ label: "Server for sending (SMTP)", placeholder: "smtp.example.com:587" }),
    user: field({ label: "User name", hint: "Where the server needs one that the address doesn’t give." }),
    oauth: field({
      label: "Hosted by",
      hint: "For your own domain at one of these.",
      choices: { google: "Google", microsoft: "Microsoft" },
    }),
    address: field({ label: "Your mail address", hint: "It tells what was sent to you." }),
    sender_name: field({ label: "Your name on mail that you send" }),
    default: field({ label: "Calendar for new events", hint: "Its name, where the account has several." }),
    notice_minutes: field({
      label: "Minutes of notice",
      hint: "How long before each event its routines start.",
    }),
    me: field({ label: "Your name in the chats", hint: "The option `me`. It tells what was said to you." }),
    zone: field({ label: "The phone’s time zone", placeholder: "Europe/Berlin" }),
    dates: field({
      label: "Order of dates",
      choices: { dmy: "Day first (dmy)", mdy: "Month first (mdy)", ymd: "Year first (ymd)" },
    }),
    decimal: field({
      label: "Decimal mark",
      choices: { point: "Point, as in 1,234.50", comma: "Comma, as in 1.234,50" },
    }),
    currency: field({ label: "Currency", placeholder: "EUR", hint: "Where the file doesn’t say." }),
    spending: field({ label: "Spending is", choices: { negative: "Negative", positive: "Positive" } }),
    columns: field({
      label: "Columns",
      placeholder: "date,payee,-,amount",
      hint:
        "In order, where the file has no headings. Also `debit`, `credit`, `memo`, `currency` and `category`.",
    }),
    units: field({
      label: "Units",
      placeholder: "weight:kg,glucose:mg/dL",
      hint: "Where the file doesn’t say.",
    }),
    secret: field({
      label: "Variable for a secret",
      placeholder: "API_TOKEN",
      hint: "If it needs one. You give the value next.",
    }),
    seconds: field({ label: "Seconds that it may run", placeholder: "60" }),
  },
  oauth: {
    instead: (vendor: string) => `Sign in with ${vendor} instead`,
    why: (vendor: string) =>
      `${vendor} lets in only programs that are registered there. You register your own, once:`,
    known: (vendor: string) => `You have registered a client at ${vendor} already, and Gillie will use it.`,
    another: "Use another client",
    id: "Client ID",
    secret: "Client secret",
    tenant: { label: "Tenant (optional)", hint: "If the client is for one organisation only." },
    begin: (vendor: string) => `Sign in with ${vendor}`,
    open: (vendor: string) => `Open ${vendor}’s page`,
    waiting: (vendor: string) => `Waiting for you to agree at ${vendor}…`,
    pasted: {
      label: "Address that it ended at",
      hint:
        "Only on a phone or another computer. There the sign-in ends at a page that fails to load: paste its address.",
    },
    finish: "Finish",
  },
  mail: {
    title: "All mail",
    addresses: {
      label: "Your other addresses",
      hint: "Mail to these counts as sent to you. Separate them with commas.",
    },
    grace: { label: "Seconds to cancel", hint: "How long a mail waits before it goes, from 0 to 60." },
  },
  money: {
    spending: "Spending",
    period: (from: string, to: string) => `${from} to ${to}, after refunds`,
    nothing: "There are no payments in it.",
    recurring: "Recurring charges",
    noCharges: "None were found. An export of three months or more shows monthly ones.",
    rhythms: {} as Record<string, string>,
    aYear: (sum: string) => `${sum} a year`,
    was: (sum: string) => `was ${sum}`,
    next: (day: string) => `next on ${day}`,
    ended: (day: string) => `ended, last on ${day}`,
  },
  /** Providers' advice and the steps of OAuth, by the kernel's English. */
  advice: {} as Record<string, string>,
  phrases: [] as Phrase[],
};
