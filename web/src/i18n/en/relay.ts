export const relay = {
  noRelay: "The relay can’t be reached. What you send is kept until this phone is online again.",
  noComputer:
    "None of your computers is online. Start Gillie on one of them. What you send is kept until then.",
  full: "The relay has no room for your messages. Start your other devices, so that they fetch theirs.",
  notPaired: "This phone is no longer paired. Reload the app.",
  relaySays: (sentence: string) => `The relay says: ${sentence}`,
  connecting: "Reaching your computer",
  waiting: "Paired, and waiting",
  unsupported: {
    title: "This browser can’t pair",
    plain: "Encrypting needs a secure page. Open the relay by its https address.",
    old:
      "It lacks the encryption or the storage that Gillie needs. Update it, and leave private browsing. Chrome 137, Safari 17.4 and Firefox 130 are new enough.",
  },
  pair: {
    title: "Pair this phone",
    about: "On your computer, run `gillie device invite --phone`. Then scan its QR code, or paste its link.",
    installFirst:
      "For an app with notifications, add this page to the Home Screen first and paste the link there. It does not share Safari’s pairing.",
    scan: "Scan the QR code",
    camera: "What the camera sees",
    noCamera: "The camera can’t be used. Allow it in the browser’s settings, or paste the link.",
    code: "Pairing link",
    name: "Name of this phone",
    phone: "Phone",
    longName: (most: number) => `A name may have ${most} characters: shorten it.`,
    submit: "Pair",
    trust: (host: string) =>
      `Everything is encrypted on this phone. The app itself comes from ${host}, so pair only if you trust whoever runs that.`,
    noCode: "That isn’t a pairing link. Copy all of it, up to the last letter.",
    otherRelay: (site: string) => `That link is for another relay. Open it at ${site}.`,
    notForPhones: "That link is for a computer. Make one for a phone with `gillie device invite --phone`.",
    spent: "That link has been used or has expired. Make a new one with `gillie device invite --phone`.",
    forged: "The relay’s answer did not come from your computer. Make a new link, and check the relay.",
    noStorage: "This browser can’t store its keys. Leave private browsing, then try again.",
    already: "This phone is paired already. To use a new link, unpair it first in Settings.",
    removed: "This phone was removed from your devices, and what it kept is erased.",
  },
  phone: {
    computer: "Which computer answers",
    any: "Whichever is online",
    anyAbout: "Another also stands in for one that you choose",
    inUse: "In use",
    on: "Online",
    off: "Offline",
    limits: "What this phone may do",
    limitsAbout:
      "This app comes from the relay, whose operator could change it. So settings, permissions, secrets and connections are changed only on a computer.",
    none: "This computer takes no approvals from this phone.",
    plain:
      "It may approve once, but not what has a warning. To allow that too, run `gillie config set devices.phone_warnings true` on the computer.",
    all: "It may approve once, also what has a warning.",
    unpair: "Unpair this phone",
    unpairQuestion: "Its keys, its drafts and any messages that are not sent yet will be erased.",
    unpairIt: "Unpair",
  },
  elsewhere: {
    channels:
      "Here you can see how each stands, and send a test. To add, pair or change one, open Settings › Channels on your computer.",
    page: "This is done in Gillie’s app on your computer, not on a phone that came through the relay.",
    approval: "This phone may not answer for this computer. Answer there.",
    warning:
      "This has a warning, so allow it on your computer. The setting `devices.phone_warnings` lets phones do that too.",
    loss:
      "This can’t be taken back, so do it on your computer. The setting `devices.phone_warnings` lets phones do that too.",
  },
};
