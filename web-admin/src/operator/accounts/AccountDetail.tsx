import { Link } from "wouter";
import { api, byId, withQuery } from "@/api/client";
import { ShorteningNotice } from "@/reports/retention";
import { StorageCard } from "@/reports/StorageCard";
import { PlanCard, QuotaCard, UsageByDay } from "@/reports/usage";
import { Copyable } from "@/ui/Copyable";
import { Card, Facts, Page } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { Time } from "@/ui/Time";
import { AccountActions } from "./AccountActions";
import { metadataLines } from "./identity";
import { PlanActions, UndoShortening } from "./PlanActions";
import { Standing } from "./Standing";

export function AccountDetail({ id }: { id: string }) {
  const usage = api.useQuery("get", "/v1/admin/usage", withQuery({ account_id: id }));
  return (
    <Loaded query={api.useQuery("get", "/v1/admin/accounts/{id}", byId(id))}>
      {(account) => (
        <Page
          title={account.name}
          badge={<Standing account={account} />}
          parent={{ name: "Accounts", href: "/accounts" }}
          actions={<AccountActions account={account} />}
        >
          {account.deleted_at && (
            <Notice tone="warn">
              Deleted <Time at={account.deleted_at} />. It can be restored until{" "}
              {account.legal_hold ? (
                "its legal hold is lifted"
              ) : (
                <>
                  it is purged on <Time at={account.purge_at} />
                </>
              )}
              .
            </Notice>
          )}
          {!account.deleted_at && <ShorteningNotice account={account} action={<UndoShortening account={account} />} />}
          <div className="columns">
            <div className="stack">
              <Card title="Details" actions={<Link href={`/audit-log?account_id=${id}`}>Its audit log</Link>}>
                <Facts
                  facts={{
                    Id: <Copyable name="id" text={id} />,
                    "External id": account.external_id && <Copyable name="external id" text={account.external_id} />,
                    Metadata: metadataLines(account) ? <pre>{metadataLines(account)}</pre> : null,
                    Created: <Time at={account.created_at} />,
                  }}
                />
              </Card>
              <Loaded query={usage}>{(days) => <QuotaCard account={account} days={days} />}</Loaded>
              <StorageCard storage={account.storage} />
            </div>
            <PlanCard account={account} actions={!account.deleted_at && <PlanActions account={account} />} />
          </div>
          {usage.data && <UsageByDay days={usage.data} />}
        </Page>
      )}
    </Loaded>
  );
}
