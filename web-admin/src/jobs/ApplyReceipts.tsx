import { useState } from "react";
import type { Job } from "@/api/types";
import { count, counted } from "@/lib/format";
import { Done, FormDialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Notice } from "@/ui/states";
import { Table } from "@/ui/Table";
import { ERASURE_WARNING } from "./fields";
import { found, JobStatus, Shortfall } from "./outcome";
import { readReceipts, reapply, type Receipt } from "./receipts";

/** Applies receipts in turn, and gives a line that says how far it is. */
function useReapplying(isDryRun: boolean) {
  const [status, setStatus] = useState<string>();
  async function run(receipts: Receipt[]) {
    const jobs: Job[] = [];
    try {
      for (const receipt of receipts) {
        setStatus(`At receipt ${count(jobs.length + 1)} of ${count(receipts.length)}. Keep this tab open.`);
        jobs.push(await reapply(receipt, isDryRun));
      }
    } finally {
      setStatus(undefined);
    }
    return jobs;
  }
  return [run, status && <p role="status">{status}</p>] as const;
}

/** With no `account`, it is an operator's, and each receipt goes to the account that it names. */
export function ApplyReceipts({ account }: { account?: string }) {
  const [run, status] = useReapplying(true);
  async function countFirst(entries: Entries) {
    const receipts = await readReceipts(entries.file("file"), account);
    return { receipts, counts: await run(receipts) };
  }
  return (
    <FormDialog
      opener="Apply receipts"
      title="Erase again after a restore"
      submitLabel="Count first"
      submit={countFirst}
      next={(counting) => <Agree {...counting} />}
    >
      <p>A backup brings back what was erased after it was taken. The receipts of those erasures remove it again.</p>
      <Input name="file" label="File" type="file" accept=".json" required />
      {status}
    </FormDialog>
  );
}

function Agree({ receipts, counts }: { receipts: Receipt[]; counts: Job[] }) {
  const [run, status] = useReapplying(false);
  return (
    <Step
      danger
      submitLabel={`Apply ${counted(receipts.length, "receipt")}`}
      submit={() => run(receipts)}
      next={(jobs) => (
        <Done>
          <Results heading="Covered" jobs={jobs} />
        </Done>
      )}
    >
      <Results heading="Would erase" jobs={counts} />
      <Notice tone="warn">{ERASURE_WARNING}</Notice>
      {status}
    </Step>
  );
}

function Results({ heading, jobs }: { heading: string; jobs: Job[] }) {
  return (
    <Table
      rows={jobs}
      empty={null}
      columns={{
        Reference: (job) => job.reference ?? "None",
        [heading]: (job) => (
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
