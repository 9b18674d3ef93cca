import { api, client, dataOf, withQuery } from "@/api/client";
import { ApiError } from "@/api/error";
import { saveAs } from "@/lib/download";
import { basePath } from "@/lib/location";
import { DeletionPreview } from "@/reports/DeletionPreview";
import { StorageCard } from "@/reports/StorageCard";
import { PlanCard, QuotaCard, UsageByDay } from "@/reports/usage";
import { ActionButton } from "@/ui/ActionButton";
import { FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useAccount } from "../access";

async function download() {
  saveAs("usage.csv", await dataOf(client.GET("/v1/usage", { ...withQuery({ format: "csv" }), parseAs: "blob" })));
}

export function PlanAndUsage() {
  const { account, may } = useAccount();
  const usage = api.useQuery("get", "/v1/usage");

  async function deleteAccount(entries: Entries) {
    if (entries.optional("name") !== account.name) throw ApiError.invalid("name", "does not match");
    await client.DELETE("/v1/account");
    location.assign(`${basePath}/profile`);
  }

  return (
    <Page title="Plan and usage" actions={<ActionButton action={download}>Download CSV</ActionButton>}>
      <Loaded query={usage}>
        {(days) => (
          <>
            <div className="columns">
              <div className="stack">
                <QuotaCard account={account} days={days} />
                <StorageCard storage={account.storage} />
              </div>
              <PlanCard account={account} />
            </div>
            <UsageByDay days={days} />
          </>
        )}
      </Loaded>
      {may.administer && (
        <Card
          title="Delete the account"
          actions={
            <FormDialog
              opener="Delete account"
              look="destructive"
              danger
              title={`Delete ${account.name}?`}
              submitLabel="Delete account"
              submit={deleteAccount}
              done="The account is deleted."
            >
              <DeletionPreview account={account} />
              <Input name="name" label="The account’s name" required />
            </FormDialog>
          }
        >
          <p className="padded muted">Only the operator can restore it, and only until it is purged.</p>
        </Card>
      )}
    </Page>
  );
}
