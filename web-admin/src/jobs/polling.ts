import type { Job } from "@/api/types";

const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [300, 5000];

/** Most jobs end at once, and some run for days, so the waits grow. */
export const waitAfter = (looks: number) => Math.min(FIRST_WAIT_MS * Math.ceil((looks + 1) / 5), LONGEST_WAIT_MS);

/** Options for a query that follows a job, or a group of them, until it ends. */
export const UNTIL_ENDED = {
  refetchInterval: ({ state }: { state: { data?: Pick<Job, "status">; dataUpdateCount: number } }) =>
    state.data?.status === "running" && waitAfter(state.dataUpdateCount),
};
