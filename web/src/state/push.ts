// This browser's Web Push subscription.

import { api, url } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { newKey, stored } from "./stored.ts";

interface Own {
  id: string;
  /** VAPID's key pair. It is made here, so that every computer that is told can use the subscription. */
  secret: string;
  known: number[];
}

const ownPush = stored<Own | null>("push", null);

export const pushes = {
  /** How the owner's computers learn of it. A phone behind a relay has another way. Telling again is harmless. */
  tell(subscription: object | null, id: string): Promise<unknown> {
    return subscription ? api.put(url`push/${id}`, subscription) : api.delete(url`push/${id}`);
  },
};

export const canPush = () => "serviceWorker" in navigator && "PushManager" in globalThis;
export const isPushing = () => !!ownPush.value && Notification.permission === "granted";

const manager = async () => (await navigator.serviceWorker.ready).pushManager;

export async function startPush(): Promise<void> {
  if (await Notification.requestPermission() !== "granted") throw new Error(t().push.blocked);
  const pair = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign"]);
  await (await (await manager()).getSubscription())?.unsubscribe(); // it would be another key's
  await announce({
    id: ownPush.value?.id ?? newKey(),
    secret: (await crypto.subtle.exportKey("jwk", pair.privateKey)).d!,
    known: [...new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey))],
  });
}

export async function stopPush(): Promise<void> {
  if (!ownPush.value) return;
  await pushes.tell(null, ownPush.value.id);
  ownPush.value = null;
  await (await (await manager()).getSubscription())?.unsubscribe();
}

/** A push service may replace a subscription at any time, and a new token makes the daemon drop it. */
export function renewPush(): void {
  if (canPush() && isPushing()) announce(ownPush.value!).catch(() => undefined);
}

async function announce(own: Own): Promise<void> {
  const wanted = { userVisibleOnly: true, applicationServerKey: new Uint8Array(own.known) };
  const subscription = await (await manager()).subscribe(wanted).catch(() => {
    throw new Error(t().push.noService);
  });
  const { endpoint, keys } = subscription.toJSON();
  await pushes.tell({ endpoint, ...keys, key: own.secret, site: location.origin }, own.id);
  ownPush.value = own;
}
