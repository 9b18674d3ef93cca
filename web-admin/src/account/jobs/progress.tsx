import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, byId } from "@/api/client";
import type { Job } from "@/api/types";
import { found, JobStatus, Shortfall } from "@/jobs/outcome";
import { UNTIL_ENDED } from "@/jobs/polling";
import { saveJson } from "@/lib/download";
import { count, counted } from "@/lib/format";
import { Done } from "@/ui/Dialog";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount } from "../access";

export const useJob = (id: string) => api.useQuery("get", "/v1/jobs/{id}", byId(id), UNTIL_ENDED);

/** A search can go a long way between matches. */
export function Examined({ job: { examined, reached } }: { job: Job }) {
  if (examined === 0) return null;
  return (
    <>
      It has looked at {counted(examined, "event")}
      {reached && (
        <>
          , up to <Time at={reached} />
        </>
      )}
      .
    </>
  );
}

export function DownloadReceipt({ job }: { job: Job }) {
  const { account } = useAccount();
  if (job.kind !== "erasure" || job.dry_run || job.status !== "done") return null;
  if (!job.receipt) {
    return (
      <small>
        Only admins get a receipt, and only for an erasure in this account that does not select by deliveries.
      </small>
    );
  }
  return (
    <button type="button" onClick={() => saveJson(`erasure-${job.id}.json`, { ...job, account_id: account.id })}>
      Download the receipt
    </button>
  );
}

export function JobProgress({ job, expected }: { job: Job; expected?: number }) {
  const cache = useQueryClient();
  const query = useJob(job.id);
  const hasEnded = Boolean(query.data?.finished_at);
  useEffect(() => {
    if (hasEnded) void cache.invalidateQueries();
  }, [cache, hasEnded]);
  return (
    <Done>
      <Loaded query={query}>
        {(job) => (
          <div role="status" className="stack">
            <p>
              <JobStatus job={job} /> {count(job.processed)} of {count(expected ?? job.matched)} processed
            </p>
            <progress
              aria-label="Progress"
              max={expected || 1}
              value={job.status === "done" ? expected || 1 : expected && job.matched}
            />
            {job.kind === "erasure" && hasEnded && found(job) && <p>It covered {found(job)}.</p>}
            <Shortfall job={job} />
            {!hasEnded && (
              <small>
                <Examined job={job} /> It goes on if you close this. Find it under Jobs.
              </small>
            )}
            <DownloadReceipt job={job} />
          </div>
        )}
      </Loaded>
    </Done>
  );
}
