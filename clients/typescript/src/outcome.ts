/** What became of an event, and so what the sender is told. */
export type Outcome =
  /** 200: the work ran. */
  | "done"
  /** 200: it is in the inbox. */
  | "stored"
  /** 200: an earlier copy was taken. */
  | "duplicate"
  /** 200: its type is not wanted. */
  | "ignored"
  /** 503: another copy is at work and may yet fail, or Redis cannot say. */
  | "retry_later"
  /** 422: it is from before the cutoff, so nobody knows any more whether it ran. */
  | "too_old";
