import { Link } from "wouter";
import type { Job, JobGroup } from "@/api/types";
import { Badge } from "@/ui/Badge";
import type { Columns } from "@/ui/columns";
import { jobName, JobStatus } from "./outcome";

export const JOB_COLUMNS: Columns<Job | JobGroup> = {
  Job: (job) => (
    <>
      <Link href={`/jobs/${job.id}`}>{jobName(job)}</Link> {job.dry_run && <Badge state="count_only" />}
    </>
  ),
  Status: (job) => <JobStatus job={job} />,
  Reference: (job) => job.reference,
  "Started by": (job) => job.started_by_name,
  Matched: { figure: (job) => job.matched },
  Processed: { figure: (job) => job.processed },
  Started: { time: (job) => job.created_at },
};
