/** The patterns that keep their state in your own PostgreSQL, in the tables of this package's `migrations/`. */

export { isFirst, isLatest } from "./guards.js";
export { Inbox, type Handled, type InboxHandler, type InboxOptions } from "./inbox.js";
export { markFirstLoseOnCrash, markInTransaction, prune } from "./markers.js";
export { Outbox, type Effect, type Send } from "./outbox.js";
export type { Failure, WorkerOptions } from "./queue.js";
