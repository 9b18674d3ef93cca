import type { Outcome } from "./outcome.js";
import type { Refusal } from "./refusal.js";

const STATUSES = new Map<Outcome, number>([
  ["done", 200],
  ["stored", 200],
  ["duplicate", 200],
  ["ignored", 200],
  ["retry_later", 503],
  // Not 410, which asks the relay to pause the whole destination.
  ["too_old", 422],
]);
const RETRY_AFTER_SECONDS = "5";

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export function outcomeReply(outcome: Outcome): Reply {
  const status = STATUSES.get(outcome);
  // In plain JavaScript a forgotten `return` gets this far, with work that may not have finished.
  if (status === undefined) throw new TypeError("a webhook handler must return the outcome of its pattern");
  return reply(status, { status: outcome }, outcome === "retry_later" ? { "retry-after": RETRY_AFTER_SECONDS } : {});
}

export function refusalReply(refusal: Refusal): Reply {
  return reply(refusal.status, { status: "refused", detail: refusal.message });
}

/** The cause goes to the log, not to the sender. */
export function failureReply(): Reply {
  return reply(500, { status: "failed" });
}

function reply(status: number, body: object, headers: Record<string, string> = {}): Reply {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) };
}
