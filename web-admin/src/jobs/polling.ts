import type { Job } from "@/api/types";

export const POLL_MS = 300;

/** Options for a query that follows a job, or a group of them, until it ends. */
export const UNTIL_ENDED = {
  refetchInterval: ({ state }: { state: { data?: Pick<Job, "status"> } }) =>
    state.data?.status === "running" && POLL_MS,
};
