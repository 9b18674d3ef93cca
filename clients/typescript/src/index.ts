/**
 * Verify webhooks from Hookstead, and make their effects happen once.
 *
 * The relay delivers at least once, under an id that never changes. A `Receiver` checks a request and hands its event
 * to your handler. The handler does its work inside a pattern from `hookstead/postgres` or `hookstead/redis`, whose
 * `Outcome` is the reply. This entry point needs neither store.
 */

export { idempotencyKey, type WebhookEvent } from "./event.js";
export type { Logger } from "./logger.js";
export type { Outcome } from "./outcome.js";
export { Receiver, type Handler, type ReceiverOptions } from "./receiver.js";
export { Refusal, type RefusalReason } from "./refusal.js";
