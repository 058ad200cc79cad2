// Who the owner's devices are, merged by the rules of docs/protocol.md.

import { seatOf, stated } from "./sealing.ts";

/** As it travels. */
export interface Entry {
  seat: string;
  invite: string;
  kind: string;
  hosted?: boolean;
  card?: string;
  profile?: string;
  revoked?: boolean;
}

/** With what its statements say, once they are verified. */
export interface Member {
  entry: Entry;
  key?: string;
  profile?: { version: number; name: string; box: string };
}

export type Roster = Record<string, Member>;

export interface Computer {
  seat: string;
  key: string;
  name: string;
  box: string;
}

export function computersOf(roster: Roster): Computer[] {
  return Object.values(roster).flatMap(({ entry: { seat, kind, revoked }, key, profile }) =>
    kind === "computer" && !revoked && key && profile
      ? [{ seat, key, name: profile.name, box: profile.box }]
      : []
  );
}

/** A hosted brain sleeps, and serves no app. */
export function answerersOf(roster: Roster): Computer[] {
  return computersOf(roster).filter(({ seat }) => !roster[seat]!.entry.hosted);
}

/** `entries` are a computer's word. A record that does not verify is passed over. */
export async function merged(roster: Roster, entries: Entry[]): Promise<Roster> {
  const next = { ...roster };
  for (const entry of entries) {
    if (await seatOf(entry.invite).catch(() => "") !== entry.seat) continue;
    const member = await completed(next[entry.seat] ?? { entry: { ...entry, card: "", profile: "" } }, entry);
    next[entry.seat] = entry.revoked ? { ...member, entry: { ...member.entry, revoked: true } } : member;
  }
  return next;
}

/** Statements prove themselves, so they may come from anyone. */
export async function completed(member: Member, { card, profile }: Entry): Promise<Member> {
  try {
    if (card && !member.key) {
      const { key } = await stated<{ key: string }>(member.entry.invite, "card", card);
      member = { entry: { ...member.entry, card }, key };
    }
    if (profile && member.key) {
      const said = await stated<NonNullable<Member["profile"]>>(member.key, "profile", profile);
      if (said.version > (member.profile?.version ?? -1)) {
        member = { ...member, entry: { ...member.entry, profile }, profile: said };
      }
    }
  } catch { /* it stays as it was */ }
  return member;
}
