// The access token stays in this module's memory. The refresh token is a cookie that scripts cannot read.

import { basePath } from "@/lib/location";
import { rememberedChoice, type Store } from "@/lib/store";
import { ApiError } from "./error";
import type { Schemas } from "./types";

const RENEW_EARLY_MS = 30_000;

let access: { token: string; renewAt: number } | undefined;
let renewal: Promise<void> | undefined;

/** Only a hint that the cookie is worth trying. It also carries a sign-out to the other tabs. */
const presence = rememberedChoice("hookstead.presence", ["signed-out", "signed-in"]);
presence.subscribe(() => {
  if (!signedIn.get()) access = undefined;
});

export const signedIn: Store<boolean> = {
  get: () => presence.get() === "signed-in",
  set: (isSignedIn) => presence.set(isSignedIn ? "signed-in" : "signed-out"),
  subscribe: presence.subscribe,
};

export function beginSession({ access_token, expires_in }: Schemas["AccessToken"]) {
  access = { token: access_token, renewAt: Date.now() + expires_in * 1000 - RENEW_EARLY_MS };
  signedIn.set(true);
}

export async function accessToken() {
  if (signedIn.get() && (!access || access.renewAt < Date.now())) {
    renewal ??= oneTabAtATime(renew).finally(() => (renewal = undefined));
    await renewal;
  }
  return access?.token;
}

/** Using a refresh cookie twice ends the sign-in. Browsers offer locks only over HTTPS and on loopback. */
async function oneTabAtATime(work: () => Promise<void>) {
  await (isSecureContext ? navigator.locks.request("hookstead.refresh", work) : work());
}

async function renew() {
  // With `keepalive` the new cookie is stored even if the tab reloads in between.
  const response = await fetch(`${basePath}/v1/sessions/refresh`, { method: "POST", keepalive: true });
  if (response.ok) beginSession((await response.json()) as Schemas["AccessToken"]);
  else if (response.status === 401) signedIn.set(false);
  else throw await ApiError.from(response);
}
