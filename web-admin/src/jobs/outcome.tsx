import type { Job, JobGroup } from "@/api/types";
import { count, counted, inWords, listed } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Notice } from "@/ui/states";

const WHY_LEFT_OUT: Record<string, string> = {
  no_destination: "The account has no destination",
  endpoint_not_selected: "No destination takes events from their endpoint",
  type_not_selected: "No destination takes their type",
  filtered_out: "The destination’s filter leaves them out",
  destination_deleted: "Their destination was deleted",
  event_erased: "They were erased",
  event_unreadable: "Their stored bodies cannot be read",
};

/** What one job and a group of jobs both report. */
type Counts = Pick<
  Job,
  "kind" | "status" | "matched" | "processed" | "rejections" | "duplicates" | "replies" | "undecodable"
>;

const KINDS: Record<Job["kind"], { name: string; unit: [one: string, many?: string] }> = {
  replay: { name: "Replay", unit: ["event"] },
  retry: { name: "Retry of a backlog", unit: ["delivery", "deliveries"] },
  cancellation: { name: "Cancellation", unit: ["event"] },
  erasure: { name: "Erasure", unit: ["event"] },
  rejection_retry: { name: "Retry of rejections", unit: ["rejection"] },
  recovery: { name: "Check for missed events", unit: ["event"] },
};

export const jobName = ({ kind }: Pick<Job, "kind">) => KINDS[kind].name;

/** Such as "2 events and 1 rejection". Empty if the job found nothing. */
export function found({ kind, matched, rejections, duplicates, replies }: Counts) {
  const parts = [
    matched > 0 && counted(matched, ...KINDS[kind].unit),
    rejections > 0 && counted(rejections, "rejection"),
    duplicates > 0 && counted(duplicates, "kept duplicate"),
    replies > 0 && counted(replies, "reply", "replies"),
  ];
  return listed(parts.filter((part) => part !== false));
}

const stillFailingIn = ({ kind, status, matched, processed }: Counts) =>
  kind === "rejection_retry" && status === "done" ? matched - processed : 0;

/** A job that has ended with work undone does not look like a success. */
function outcomeOf(job: Job | JobGroup) {
  if (job.held) return "legal_hold";
  const isShort = stillFailingIn(job) > 0 || job.undecodable > 0 || ("failed" in job && job.failed > 0);
  return job.status === "done" && isShort ? "incomplete" : job.status;
}

export function JobStatus({ job }: { job: Job | JobGroup }) {
  return <Badge state={outcomeOf(job)} />;
}

export function Unsearched({ job: { undecodable } }: { job: Counts }) {
  if (undecodable === 0) return null;
  return (
    <Notice tone="warn">
      {counted(undecodable, "body", "bodies")} could not be searched whole, and may hold the text.
    </Notice>
  );
}

/** What a job did not do, or would not, and why. */
export function Shortfall({ job }: { job: Job }) {
  const stillFailing = stillFailingIn(job);
  return (
    <>
      {Object.entries(job.left_out).map(([reason, events]) => (
        <p key={reason}>
          {counted(events, "event")} left out. {WHY_LEFT_OUT[reason] ?? inWords(reason)}.
        </p>
      ))}
      {job.held && <Notice tone="warn">It waits until the account’s legal hold is lifted.</Notice>}
      <Unsearched job={job} />
      {stillFailing > 0 && (
        <Notice tone="bad">
          {count(stillFailing)} of {count(job.matched)} still fail, and are kept.
        </Notice>
      )}
    </>
  );
}
