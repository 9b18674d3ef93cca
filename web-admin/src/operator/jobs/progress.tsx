import { useEffect } from "react";
import { api, byId } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { JobGroup } from "@/api/types";
import { found, JobStatus, Shortfall, Unsearched } from "@/jobs/outcome";
import { UNTIL_ENDED } from "@/jobs/polling";
import { count, counted } from "@/lib/format";
import { PagedTable } from "@/ui/PagedTable";
import { Notice } from "@/ui/states";
import { LinkIntoAccount } from "../AccountLink";

export const useGroup = (id: string) => api.useQuery("get", "/v1/admin/job-groups/{id}", byId(id), UNTIL_ENDED);

export function GroupProgress({ group }: { group: JobGroup }) {
  const { accounts, running, held, failed, examined, processed, dry_run } = group;
  return (
    <div className="stack" role="status">
      <p>
        <JobStatus job={group} /> {count(accounts - running)} of {counted(accounts, "account")} finished. It looked at{" "}
        {counted(examined, "event")} and found <strong>{found(group) || "nothing"}</strong>.
        {!dry_run && ` It processed ${count(processed)}.`}
      </p>
      {held > 0 && <Notice tone="warn">It waits for a legal hold to be lifted in {counted(held, "account")}.</Notice>}
      {failed > 0 && <Notice tone="bad">It failed in {counted(failed, "account")}.</Notice>}
      <Unsearched job={group} />
    </div>
  );
}

/** Each account in which the group has found anything, or has not finished. */
export function JobsOfGroup({ group }: { group: JobGroup }) {
  const jobs = api.useInfiniteQuery("get", "/v1/admin/job-groups/{id}/jobs", byId(group.id), PAGED);
  const { refetch } = jobs;
  useEffect(() => void refetch(), [refetch, group.running, group.status]);
  return (
    <PagedTable
      query={jobs}
      empty={<p className="padded muted">No account has a match.</p>}
      columns={{
        Account: ({ id, account_id, account_name }) => (
          <LinkIntoAccount account={account_id} path={`/jobs/${id}`} text={account_name ?? "A purged account"} />
        ),
        Found: (job) => (
          <div className="prose">
            {found(job) || "Nothing"}
            <Shortfall job={job} />
          </div>
        ),
        Status: (job) => <JobStatus job={job} />,
      }}
    />
  );
}
