const KEPT_FOR_MS = 10 * 60_000;

/** The latest change, for as long as it is unknown whether the server has made it. */
let unanswered: { request: string; key: string; sentAt: number } | undefined;

/** `crypto.randomUUID` is missing on a page that is served without TLS. */
const randomKey = () => `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;

/** Sends a change. If its answer is lost and the user tries again, the repeat has the same key, so it happens once. */
export async function sendChange(request: Request) {
  const { method, url, headers } = request;
  const text = JSON.stringify([method, url, headers.get("Hookstead-Account"), await request.clone().text()]);
  if (unanswered?.request !== text || Date.now() - unanswered.sentAt > KEPT_FOR_MS)
    unanswered = { request: text, key: randomKey(), sentAt: Date.now() };
  const change = unanswered;
  if (method === "POST") headers.set("Idempotency-Key", change.key);

  const response = await fetch(request);
  // A proxy may answer 5xx for a request that went through. A 409 may mean that the first try is still under way.
  if (unanswered === change && response.status < 500 && response.status !== 409) unanswered = undefined;
  return response;
}
