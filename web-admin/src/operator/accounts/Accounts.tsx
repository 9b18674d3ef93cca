import { api, client, dataOf, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { bytes } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { MailOutcome } from "@/people/invitations";
import { linkedName } from "@/ui/columns";
import { Copyable } from "@/ui/Copyable";
import { Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Segments, SelectFilter, TextFilter } from "@/ui/filters";
import { Card, Facts, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty, Notice } from "@/ui/states";
import { PlanField, usePlanOptions } from "../PlanField";
import { IdentityFields, pointAtTakenId, readIdentity } from "./identity";
import { Standing } from "./Standing";

function create(entries: Entries) {
  const body = {
    ...readIdentity(entries),
    plan: entries.optional("plan"),
    owner_email: entries.optional("owner_email"),
  };
  return dataOf(client.POST("/v1/admin/accounts", { body })).catch(pointAtTakenId);
}

export function Accounts() {
  const [{ q, plan, show = "all" }, change, bind] = useFilters(["q", "plan", "show"]);
  const suspended = show === "suspended" || undefined;
  const plans = usePlanOptions().data ?? [];
  const add = (
    <FormDialog
      opener="New account"
      look="primary"
      title="New account"
      submitLabel="Create"
      submit={create}
      next={(account) => <Created {...account} />}
    >
      <IdentityFields />
      <PlanField none="The default" />
      <Input name="owner_email" label="Owner’s email" type="email" hint="They are invited as its admin." />
    </FormDialog>
  );
  return (
    <Page title="Accounts" actions={add}>
      <div className="filters">
        <TextFilter label="Search accounts" {...bind("q")} />
        <SelectFilter label="Plan" options={plans} {...bind("plan")} />
        <Segments label="Show" options={["all", "suspended"]} value={show} onChange={(show) => change({ show })} />
      </div>
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/admin/accounts", withQuery({ q, plan, suspended }), PAGED)}
          empty={<Empty title="No accounts found">Each customer or team gets one.</Empty>}
          columns={{
            Name: linkedName("/accounts"),
            "External id": (account) => account.external_id,
            Status: (account) => <Standing account={account} />,
            Plan: { text: (account) => account.plan },
            Retention: (account) => account.limits.event_retention,
            Stored: (account) => bytes(account.storage.stored_bytes),
            Created: { time: (account) => account.created_at },
          }}
        />
      </Card>
    </Page>
  );
}

function Created({ id, api_key, invitation }: Schemas["AccountWithKey"]) {
  return (
    <Done>
      <Notice tone="warn">Copy these now. They are not shown again.</Notice>
      <Facts
        facts={{
          "Owner’s invitation": invitation?.url && <Copyable name="link" text={invitation.url} />,
          "Admin’s API key": <Copyable name="key" text={api_key} />,
        }}
      />
      {invitation && !invitation.url && <MailOutcome invitation={invitation} place={{ account: id }} />}
    </Done>
  );
}
