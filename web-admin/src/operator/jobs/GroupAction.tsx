import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { client, dataOf } from "@/api/client";
import { ApiError } from "@/api/error";
import { directory } from "@/api/pages";
import type { Account, JobGroup } from "@/api/types";
import { readReference, ReferenceField } from "@/jobs/fields";
import { found } from "@/jobs/outcome";
import { AllOrSome } from "@/ui/AllOrSome";
import { Done, FormDialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Loaded, Notice } from "@/ui/states";
import { PlanField } from "../PlanField";
import { GroupProgress, JobsOfGroup, useGroup } from "./progress";

function readAccounts(entries: Entries) {
  const account_ids = entries.checked("all_account_ids") ? undefined : entries.ticked("account_ids");
  if (account_ids?.length === 0) throw ApiError.invalid("account_ids", "must include at least one");
  return { account_ids, plan: entries.optional("plan") ?? undefined, reference: readReference(entries) };
}

type Common = ReturnType<typeof readAccounts> & { dry_run: boolean };

interface Props {
  verb: string;
  title: string;
  /** What cannot be undone, if anything. */
  warning?: string;
  /** What it searches for, to be repeated with the count. */
  search?: (entries: Entries) => string;
  /** The real job is told when the count was made. */
  start: (common: Common, entries: Entries, countedAt?: string) => Promise<{ data?: JobGroup }>;
  children: ReactNode;
}

/** Counts in each account with a dry run, asks, and then leads to the real job's page. */
export function GroupAction({ verb, title, warning, search, start, children }: Props) {
  async function countFirst(entries: Entries) {
    const common = readAccounts(entries);
    const dryRun = await dataOf(start({ ...common, dry_run: true }, entries));
    const run = () => dataOf(start({ ...common, dry_run: false }, entries, dryRun.created_at));
    return { dryRun, run, search: search?.(entries) };
  }
  return (
    <FormDialog
      opener={verb}
      look={warning ? "destructive" : undefined}
      title={title}
      submitLabel="Count first"
      submit={countFirst}
      next={(counting) => <Agree verb={verb} warning={warning} {...counting} />}
    >
      {children}
      <PlanField none="Any" />
      <AccountChoice />
      <ReferenceField hint="Such as a ticket. Every chosen account sees it in its audit log." />
    </FormDialog>
  );
}

function AccountChoice() {
  const accounts = useQuery(directory<Account>("accounts", (page) => client.GET("/v1/admin/accounts", page)));
  const options = accounts.data?.filter(({ deleted_at }) => !deleted_at) ?? [];
  return (
    <>
      <AllOrSome name="account_ids" label="Accounts" options={options} />
      {accounts.isError && <Loaded query={accounts}>{() => null}</Loaded>}
    </>
  );
}

interface AgreeProps extends Pick<Props, "verb" | "warning"> {
  dryRun: JobGroup;
  search?: string;
  run: () => Promise<JobGroup>;
}

function Agree({ verb, warning, dryRun, search, run }: AgreeProps) {
  const [, navigate] = useLocation();
  return (
    <Loaded query={useGroup(dryRun.id)}>
      {(counts) => {
        const progress = <GroupProgress group={counts} />;
        if (counts.status === "running") return progress;
        const what = found(counts);
        if (!what || counts.status !== "done") return <Done>{progress}</Done>;
        return (
          <Step
            submitLabel={`${verb} ${what}`}
            danger={Boolean(warning)}
            submit={run}
            done="The job has started."
            onDone={({ id }) => navigate(`/jobs/${id}`)}
          >
            <p>This is only a count{search && `, of the search for ${search}`}. Nothing has changed yet.</p>
            {progress}
            {warning && <Notice tone="warn">{warning}</Notice>}
            <JobsOfGroup group={counts} />
          </Step>
        );
      }}
    </Loaded>
  );
}
