import { api, client } from "@/api/client";
import { allPages, PAGED } from "@/api/pages";
import type { JobGroup } from "@/api/types";
import { ApplyReceipts } from "@/jobs/ApplyReceipts";
import { JOB_COLUMNS } from "@/jobs/columns";
import { saveJson } from "@/lib/download";
import { counted } from "@/lib/format";
import { Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { EraseAcross, ReplayAcross, RetryAcross } from "./groupActions";

export function JobGroups() {
  const groups = api.useInfiniteQuery("get", "/v1/admin/job-groups", {}, { ...PAGED, refetchInterval: 5000 });
  const actions = (
    <>
      <DownloadReceipts />
      <ApplyReceipts />
      <EraseAcross />
      <RetryAcross />
      <ReplayAcross />
    </>
  );
  return (
    <Page title="Jobs" about="Replays, retries and erasures across accounts." actions={actions}>
      <Card>
        <PagedTable<JobGroup> query={groups} empty={<Empty title="No jobs yet" />} columns={JOB_COLUMNS} />
      </Card>
    </Page>
  );
}

async function download(entries: Entries) {
  const since = entries.optional("since") ?? undefined;
  const receipts = await allPages((page) => client.GET("/v1/admin/receipts", page), { since });
  if (receipts.length > 0) saveJson("receipts.json", receipts);
  return receipts.length;
}

function DownloadReceipts() {
  return (
    <FormDialog
      opener="Download receipts"
      title="Download erasures’ receipts"
      submitLabel="Download"
      submit={download}
      next={(receipts) => (
        <Done>
          <p>
            {receipts === 0
              ? "No erasure of that time has a receipt."
              : `The file holds ${counted(receipts, "receipt")}.`}
          </p>
        </Done>
      )}
    >
      <p>Keep them apart from your backups, so that you can apply them again after a restore.</p>
      <Input name="since" label="Since, in UTC" type="date" hint="Leave it empty for all that are kept." />
    </FormDialog>
  );
}
