import { Link } from "wouter";
import { byId, client } from "@/api/client";
import type { Job } from "@/api/types";
import { found, jobName, JobStatus, Shortfall } from "@/jobs/outcome";
import { selectionFacts } from "@/jobs/selection";
import { count } from "@/lib/format";
import { Confirm } from "@/ui/Dialog";
import { Card, Facts, Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount } from "../access";
import { DownloadReceipt, Examined, useJob } from "./progress";
import { Sample } from "./Sample";

export function JobDetail({ id }: { id: string }) {
  return (
    <Loaded query={useJob(id)}>
      {(job) => (
        <Page
          title={jobName(job)}
          badge={<JobStatus job={job} />}
          about={job.dry_run && "It only counted, and changed nothing."}
          parent={{ name: "Jobs", href: "/jobs" }}
          actions={<Actions job={job} />}
        >
          <Shortfall job={job} />
          <div className="columns">
            <Card title="Details">
              <Facts
                facts={{
                  "Started by": job.started_by_name ?? "Not recorded",
                  Scope: job.group_id && "Part of an operator’s job across accounts",
                  Reference: job.reference,
                  Started: <Time at={job.created_at} />,
                  Finished: job.finished_at ? (
                    <Time at={job.finished_at} />
                  ) : (
                    <>
                      Not yet. <Examined job={job} />
                    </>
                  ),
                  Found: found(job) || "Nothing",
                  Processed: job.dry_run ? null : count(job.processed),
                }}
              />
            </Card>
            <Selected job={job} />
          </div>
          {job.sample.length > 0 && (
            <Card title="Sample">
              <div className="padded stack">
                <Sample job={job} />
              </div>
            </Card>
          )}
        </Page>
      )}
    </Loaded>
  );
}

function Selected({ job: { selection } }: { job: Job }) {
  const facts = selectionFacts(selection);
  return (
    <Card title="Selection">
      {Object.keys(facts).length > 0 ? (
        <Facts facts={facts} />
      ) : (
        <Empty title={selection ? "Every event" : "Not recorded"} />
      )}
    </Card>
  );
}

function Actions({ job }: { job: Job }) {
  const { may } = useAccount();
  const hasSent = !job.dry_run && (job.kind === "replay" || job.kind === "retry");
  return (
    <>
      {hasSent && (
        <Link href={`/events?job_id=${job.id}`} className="button">
          What it sent
        </Link>
      )}
      <DownloadReceipt job={job} />
      {job.status === "running" && (job.kind === "erasure" ? may.erase : may.configure) && (
        <Confirm
          opener="Stop"
          title="Stop this job?"
          submit={() => client.POST("/v1/jobs/{id}/cancel", byId(job.id))}
          done="The job is stopped."
        >
          It has processed {count(job.processed)}, which is not undone. The rest is left as it is.
        </Confirm>
      )}
    </>
  );
}
