// Claiming a seat with a one-time code, and giving it up.

import { ask, isUnknown } from "./asking.ts";
import { text } from "./bytes.ts";
import { changeHome, type Home, home, isPaired, readHome, replaceHome } from "./home.ts";
import { boxOf, newKeys } from "./keys.ts";
import { deliver, greetNewcomers, queue, relay, removed } from "./post.ts";
import { computersOf, type Entry, merged } from "./roster.ts";
import { invitation, seatOf, statement, unlock } from "./sealing.ts";
import { r } from "./words.ts";

/** From a whole link, or the part after `pair=`. */
function secretOf(code: string): string {
  const [, site, secret] = /^(?:(\S*?)\/?#pair=)?([chp][0-9a-z]{26})$/i.exec(code.replace(/\s/g, "")) ?? [];
  if (!secret) throw new Error(r().pair.noCode);
  if (site && site.toLowerCase() !== location.origin) {
    throw new Error(r().pair.otherRelay(site.slice(0, 100)));
  }
  if (!/^p/i.test(secret)) throw new Error(r().pair.notForPhones);
  return secret.toLowerCase();
}

export async function pair(code: string, name: string): Promise<void> {
  const { signer: invite, welcome: welcomeKey } = await invitation(secretOf(code));
  const seat = await seatOf(invite.known), { keys } = await keysFor(seat), key = keys.signer.known;
  const { welcome } = await ask<{ welcome: string }>(seat, invite, "join", { key }).catch((error) => {
    throw isUnknown(error) ? new Error(r().pair.spent) : error;
  });
  const { members } = await unlock<{ members: Entry[] }>(welcomeKey, welcome).catch(() => {
    throw new Error(r().pair.forged);
  });
  const box = text((await boxOf(keys)).known);
  const own = {
    card: await statement(invite, "card", { key }),
    profile: await statement(keys.signer, "profile", { version: 1, name, box, journal: "" }),
  };
  await changeHome(async (kept) => {
    kept.roster = await merged({}, members.map((each) => each.seat === seat ? { ...each, ...own } : each));
    if (!isPaired(kept)) throw new Error(r().pair.forged);
    greetNewcomers(kept);
  });
  navigator.storage?.persist?.().catch(() => undefined); // or a browser short of room may drop the keys
}

/** They are stored before the claim, which only the same keys can repeat if its answer is lost. */
async function keysFor(seat: string): Promise<Home> {
  const before = await readHome();
  if (isPaired(before)) throw new Error(r().pair.already);
  if (before?.seat === seat) return before;
  await replaceHome({ seat, keys: await newKeys(), roster: {}, sent: {}, heard: {}, waiting: [] })
    .catch(() => undefined);
  const kept = await readHome();
  if (kept?.seat !== seat) throw new Error(r().pair.noStorage);
  return kept;
}

function tellComputers(kept: Home, body: object): void {
  for (const { seat } of computersOf(kept.roster)) queue(kept, seat, body);
}

export async function tellOfPush(subscription: object | null): Promise<void> {
  await changeHome((kept) => {
    if (JSON.stringify(kept.push) === JSON.stringify(subscription)) return;
    kept.push = subscription;
    tellComputers(kept, { type: "push", subscription });
  });
  await deliver().catch(() => undefined); // the next connection tries again
}

export async function unpair(): Promise<void> {
  await relay("seats"); // no farewell is queued for a relay that is down
  await changeHome((kept) => {
    kept.leaving = true;
    tellComputers(kept, { type: "hello", members: [{ ...kept.roster[kept.seat]!.entry, revoked: true }] });
  });
  await deliver();
  await relay("remove", { seat: home.value!.seat });
  removed.value = true;
}
