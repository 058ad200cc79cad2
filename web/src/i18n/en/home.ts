// Loaded with the Home page, and not at first.

export const home = {
  about:
    "Gillie can read and work what Home Assistant knows, and reads each action back. Locks, doors, alarms and heat ask you every time.",
  address: "Address",
  addressHint: "Where you open Home Assistant.",
  token: "Long-lived token",
  tokenHint: "Make one in your Home Assistant profile, under Security. It is tried, then kept in the vault.",
  connect: "Connect",
  states: { ok: "Connected", failed: "Not working" },
  found: (version: string, count: number) => `Home Assistant ${version}, with ${count} entities`,
  again: "Try again",
  disconnect: "Disconnect",
  question: "Forget the address and the token? Routines that wait for the home will hear nothing.",
  confirm: "Forget them",
  things: "In your home",
  thingsAbout:
    "Ask for things in the chat. A routine can start with `home ENTITY becomes on`. If a plug feeds something that could do harm, have it always ask.",
  search: "Search by name, room or kind",
  nothing: "Nothing fits. Try other words.",
  more: (count: number) => `Show ${count} more`,
  asks: "Always asks",
  mark: "Always ask",
  look: "Look now",
  sees: (name: string) => `What ${name} sees`,
  /** By Home Assistant's word for a state. Others are shown as they are. */
  readings: { not_home: "away" } as Record<string, string>,
  /** By how the daemon's sentence begins. */
  faults: {} as Record<string, string>,
};
