// What the chat and the frame say of sources. The Connections page brings its own words.

import type { Phrase } from "../phrases.ts";

const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const cards = {
  mail: {
    one: "Mail",
    list: (count: number) => counted(count, "mail"),
    headers: { From: "From", To: "To", Cc: "Cc", Bcc: "Bcc", Subject: "Subject", Attached: "Attached" },
    date: "Date",
    unread: "Unread",
    relations: {
      to_me: "To you",
      copied: "Copied to you",
      from_me: "From you",
      bulk: "Bulk",
      other: "Not addressed to you",
    },
    files: (count: number) => counted(count, "attachment"),
    download: (name: string) => `Download ${name}`,
    thread: (count: number) => `${count.toLocaleString("en")} more in this thread`,
    noSender: "(no sender)",
    noSubject: "(no subject)",
    noText: "(no text)",
  },
  events: {
    list: (count: number) => counted(count, "event"),
    allDay: "All day",
    until: (time: string) => `Until ${time}`,
    noTitle: "(no title)",
  },
  chart: {
    asTable: "As a table",
    when: "When",
    what: "What",
    about: (title: string, label: string, value: string) =>
      `${title}. The highest is ${label}, with ${value}.`,
    mean: {
      week: (measure: string) => `${measure}, mean by week`,
      month: (measure: string) => `${measure}, mean by month`,
    },
    /** Titles, categories and measures, by the kernel's English. */
    terms: {} as Record<string, string>,
  },
  sending: {
    title: "About to be sent",
    within: (seconds: number) => `Sending in ${counted(seconds, "second")}`,
    spoken: (summary: string, seconds: number) =>
      `Press Escape within ${counted(seconds, "second")} to cancel: ${summary}`,
    going: "Sending…",
    cancelling: "Cancelling…",
    notSent: "Not sent",
    late: "Too late to cancel",
  },
  sources: {
    open: "Open Connections",
    mend: "Fix it",
    failing: (count: number) => `${count} failing`,
    signedOut: (name: string) => `“${name}” needs you to sign in again.`,
    unreadable: (name: string) => `“${name}” can’t be read.`,
    several: (count: number) => `${count} connections need you.`,
    notNamed: "You did not name this yourself.",
    wholes: {
      calendar: (name: string) => `the calendar “${name}”`,
      mail: (name: string) => `the mailbox “${name}”`,
    },
    items: {
      calendar: (count: number, name: string) => `${counted(count, "event")} in the calendar “${name}”`,
      mail: (count: number, name: string) => `${counted(count, "mail")} in the mailbox “${name}”`,
      drafts: (_count: number, name: string) => `The drafts of the mailbox “${name}”`,
    },
    phrases: [
      [/: run gillie sync\./g, "."],
      [/: gillie sync reads it again\./, "."],
      [/run gillie source login (?:'[^']*'|[^\s']+?)(?: --write)?(?=\.(?: |$))/g, "sign in again"],
      [/run gillie source set with --option /g, "set the option "],
      [/: type it when asked, or put it on standard input\./, "."],
      [/: give one with --user, or as imaps:\/\/NAME@HOST\./, ": give one under More."],
    ] as Phrase[],
  },
};
