import { signal } from "@preact/signals";
import { api, explain, Refused, request, signedIn } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { connect, disconnect } from "./connection.ts";

/** Why the link that opened the app did not sign in. */
export const linkProblem = signal("");

export async function signIn(secret: string): Promise<void> {
  // Anything else cannot go into a header, and `fetch` would report that as a network failure.
  if (!/^[!-~]+$/.test(secret)) throw new Refused(t().signIn.malformed, 400);
  await request("session", { method: "POST", headers: { Authorization: `Bearer ${secret}` } });
}

export async function signOut(): Promise<void> {
  await api.delete("session");
  disconnect();
  location.replace("/");
}

/** Sign in with the code in the address, if there is one, and connect. */
export async function enter(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code !== null) {
    location.replace("#/");
    await signIn(code).catch((error) => linkProblem.value = explain(error));
    signedIn.value ||= undefined; // a spent code is no matter where the cookie still holds
  }
  await connect();
}
