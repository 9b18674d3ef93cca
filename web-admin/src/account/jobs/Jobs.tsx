import { Link } from "wouter";
import { api } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Job } from "@/api/types";
import { ApplyReceipts } from "@/jobs/ApplyReceipts";
import { JOB_COLUMNS } from "@/jobs/columns";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { useAccount, useRefresh } from "../access";

export function Jobs() {
  const { account, may } = useAccount();
  const jobs = api.useInfiniteQuery("get", "/v1/jobs", {}, { ...PAGED, ...useRefresh(2000) });
  return (
    <Page
      title="Jobs"
      about="Replays, erasures and other work on many events."
      actions={may.erase && <ApplyReceipts account={account.id} />}
    >
      <Card>
        <PagedTable<Job>
          query={jobs}
          empty={
            <Empty title="No jobs yet">
              Start a replay or an erasure from <Link href="/events">Events</Link>.
            </Empty>
          }
          columns={JOB_COLUMNS}
        />
      </Card>
    </Page>
  );
}
