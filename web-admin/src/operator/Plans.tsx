import { Link } from "wouter";
import { api, client, dataOf } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { describeLimit } from "@/reports/limits";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/PagedTable";
import { LimitFields, readLimits } from "./LimitFields";
import { RetentionDialog } from "./RetentionDialog";

function create(entries: Entries) {
  const body = {
    ...readLimits(entries, null),
    name: entries.text("name"),
    event_retention: entries.text("event_retention"),
  };
  return client.POST("/v1/admin/plans", { body });
}

export function Plans() {
  const add = (
    <FormDialog opener="New plan" look="primary" title="New plan" submitLabel="Create" submit={create}>
      <Input name="name" label="Name" required />
      <LimitFields />
    </FormDialog>
  );
  return (
    <Page title="Plans" about="How long an account’s events are kept, and its limits." actions={add}>
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/admin/plans", {}, PAGED)}
          empty={<Empty title="No plans" />}
          columns={{
            Name: ({ name }) => <Link href={`/accounts?plan=${name}`}>{name}</Link>,
            "Event retention": (plan) => plan.event_retention,
            "Dedup retention": (plan) => plan.dedup_retention,
            "Events a month": (plan) => describeLimit(plan, "monthly_events"),
            "Requests a second": (plan) => describeLimit(plan, "ingest_rate"),
            "Largest body": (plan) => describeLimit(plan, "max_body_bytes"),
            Actions: (plan) => <Actions plan={plan} />,
          }}
        />
      </Card>
    </Page>
  );
}

function Actions({ plan }: { plan: Schemas["Plan"] }) {
  const path = { name: plan.name };
  function preview(entries: Entries) {
    const query = { event_retention: entries.text("event_retention") };
    if (query.event_retention === plan.event_retention) return null;
    return dataOf(client.GET("/v1/admin/plans/{name}/retention-preview", { params: { path, query } }));
  }
  function save(entries: Entries) {
    const body = entries.changes((entries) => readLimits(entries, null));
    return client.PATCH("/v1/admin/plans/{name}", { params: { path }, body });
  }
  return (
    <>
      <RetentionDialog opener="Edit" title={`Edit ${plan.name}, for all of its accounts`} preview={preview} save={save}>
        <LimitFields limits={plan} />
      </RetentionDialog>
      <Confirm
        opener="Delete"
        title={`Delete ${plan.name}?`}
        submit={() => client.DELETE("/v1/admin/plans/{name}", { params: { path } })}
      >
        Only a plan that no account is on can be deleted.
      </Confirm>
    </>
  );
}
