import { Link } from "wouter";
import { api, client, dataOf, PAGED, withQuery } from "@/api/client";
import type { Account, Schemas } from "@/api/types";
import { saveAs } from "@/lib/download";
import { useFilters } from "@/lib/location";
import { Badge } from "@/ui/Badge";
import { Copyable } from "@/ui/Copyable";
import { Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Select } from "@/ui/fields";
import { SelectFilter, TextFilter } from "@/ui/filters";
import { Card, Facts, Page } from "@/ui/Page";
import { Empty, Notice } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { usePlanOptions } from "./limits";

function create(entries: Entries) {
  const body = {
    name: entries.text("name"),
    plan: entries.optional("plan"),
    owner_email: entries.optional("owner_email"),
  };
  return dataOf(client.POST("/v1/admin/accounts", { body }));
}

async function downloadUsage(entries: Entries) {
  const query = withQuery({
    format: "csv",
    since: entries.optional("since") ?? undefined,
    until: entries.optional("until") ?? undefined,
  });
  saveAs("usage.csv", await dataOf(client.GET("/v1/admin/usage", { ...query, parseAs: "blob" })));
}

export function Accounts() {
  const [filters, change] = useFilters(["q", "plan"]);
  const plans = usePlanOptions();
  const actions = (
    <>
      <FormDialog opener="Download usage" title="Download usage" submitLabel="Download CSV" submit={downloadUsage}>
        <p>A row for each account and day, in UTC. With no dates, it covers the last 31 days.</p>
        <div className="pair">
          <Input name="since" label="First day" type="date" />
          <Input name="until" label="Last day" type="date" />
        </div>
      </FormDialog>
      <FormDialog
        opener="New account"
        look="primary"
        title="New account"
        submitLabel="Create"
        submit={create}
        next={(account) => <Created {...account} />}
      >
        <Input name="name" label="Name" required />
        <Select name="plan" label="Plan" none="The default" options={plans} />
        <Input name="owner_email" label="Owner’s email" type="email" hint="They are invited as its admin." />
      </FormDialog>
    </>
  );
  return (
    <Page title="Accounts" actions={actions}>
      <div className="filters">
        <TextFilter label="Search accounts" value={filters.q} onChange={(q) => change({ q })} />
        <SelectFilter label="Plan" options={plans} value={filters.plan} onChange={(plan) => change({ plan })} />
      </div>
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/admin/accounts", withQuery(filters), PAGED)}
          empty={<Empty title="No accounts found">Each customer or team gets one.</Empty>}
          columns={{
            Name: ({ id, name }) => <Link href={`/accounts/${id}`}>{name}</Link>,
            Status: (account) => <Standing account={account} />,
            Plan: (account) => account.plan,
            Retention: (account) => account.limits.event_retention,
            Created: (account) => <Time at={account.created_at} />,
          }}
        />
      </Card>
    </Page>
  );
}

export function Standing({ account }: { account: Account }) {
  return (
    <>
      <Badge state={account.deleted_at ? "deleted" : account.suspended ? "suspended" : "active"} />
      {account.legal_hold && <Badge state="legal_hold" />}
    </>
  );
}

function Created({ api_key, invitation }: Schemas["AccountWithKey"]) {
  return (
    <Done>
      <Notice tone="warn">Copy these now. They are not shown again.</Notice>
      <Facts
        facts={{
          "Owner’s invitation":
            invitation &&
            (invitation.url ? <Copyable name="link" text={invitation.url} /> : `Sent to ${invitation.email}`),
          "Admin’s API key": <Copyable name="key" text={api_key} />,
        }}
      />
    </Done>
  );
}
