import type { ReactNode } from "react";
import { dataOf } from "@/api/client";
import type { Job } from "@/api/types";
import { quoted, readReference, ReferenceField } from "@/jobs/fields";
import { found, Shortfall } from "@/jobs/outcome";
import { count } from "@/lib/format";
import { Done, FormDialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Loaded, Notice } from "@/ui/states";
import type { Search } from "./excerpt";
import { Examined, JobProgress, useJob } from "./progress";
import { Sample } from "./Sample";

interface Props {
  verb: string;
  opener?: string;
  title: string;
  /** What cannot be undone, if anything. */
  warning?: string;
  /** What it searches for, to be repeated with the count. */
  search?: (entries: Entries) => Search;
  /** The real job is told when the count was made. */
  start: (
    job: { dry_run: boolean; reference?: string },
    entries: Entries,
    countedAt?: string,
  ) => Promise<{ data?: Job }>;
  children?: ReactNode;
}

/** Counts with a dry run, asks, and then shows the real job's progress. */
export function CountedAction({ verb, opener = verb, title, warning, search, start, children }: Props) {
  async function countFirst(entries: Entries) {
    const reference = readReference(entries);
    const dryRun = await dataOf(start({ dry_run: true, reference }, entries));
    const run = () => dataOf(start({ dry_run: false, reference }, entries, dryRun.created_at));
    return { dryRun, run, search: search?.(entries) };
  }
  return (
    <FormDialog
      opener={opener}
      look={warning ? "destructive" : opener === verb ? "primary" : undefined}
      title={title}
      submitLabel="Count first"
      submit={countFirst}
      next={(counting) => <Agree verb={verb} warning={warning} {...counting} />}
    >
      {children}
      <ReferenceField />
    </FormDialog>
  );
}

interface AgreeProps extends Pick<Props, "verb" | "warning"> {
  dryRun: Job;
  search?: Search;
  run: () => Promise<Job>;
}

function Agree({ verb, warning, dryRun, search, run }: AgreeProps) {
  return (
    <Loaded query={useJob(dryRun.id)}>
      {(counts) => {
        const { status, matched } = counts;
        if (status === "running")
          return (
            <p role="status">
              Counting: {count(matched)} so far. <Examined job={counts} />
            </p>
          );
        if (status !== "done") return <Notice tone="bad">The count did not finish. Try again.</Notice>;
        const what = found(counts);
        if (!what)
          return (
            <Done>
              <p>{Object.keys(counts.left_out).length > 0 ? "Nothing would be sent." : "Nothing matches."}</p>
              <Shortfall job={counts} />
            </Done>
          );
        return (
          <Step
            submitLabel={`${verb} ${what}`}
            danger={Boolean(warning)}
            submit={run}
            next={(job) => <JobProgress job={job} expected={matched} />}
          >
            <p>
              {search ? `The search for ${quoted(search.texts)}` : "The count"} found <strong>{what}</strong>.
            </p>
            <Shortfall job={counts} />
            {warning && <Notice tone="warn">{warning}</Notice>}
            <Sample job={counts} search={search} />
          </Step>
        );
      }}
    </Loaded>
  );
}
