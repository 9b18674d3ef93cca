import { Link } from "wouter";
import { api, client, dataOf } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { describeLimit } from "@/reports/limits";
import { Clipped } from "@/ui/Clipped";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { LimitFields, readLimits, windowsOver } from "./LimitFields";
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
    <FormDialog
      opener="New plan"
      look="primary"
      title="New plan"
      submitLabel="Create"
      submit={create}
      done="The plan is made."
    >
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
            Name: ({ name }) => (
              <Link href={`/accounts?plan=${name}`}>
                <Clipped text={name} />
              </Link>
            ),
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
  const preview = (event_retention: string) =>
    dataOf(client.GET("/v1/admin/plans/{name}/retention-preview", { params: { path, query: { event_retention } } }));
  function save(entries: Entries) {
    const body = entries.changes((entries) => readLimits(entries, null));
    return client.PATCH("/v1/admin/plans/{name}", { params: { path }, body });
  }
  return (
    <>
      <RetentionDialog
        opener="Edit"
        title={`Edit ${plan.name}, for all of its accounts`}
        present={plan}
        proposed={(entries) => windowsOver(plan, readLimits(entries, null))}
        preview={preview}
        save={save}
        done="The plan is saved."
      >
        <LimitFields limits={plan} />
      </RetentionDialog>
      <Confirm
        opener="Delete"
        done="The plan is deleted."
        title={`Delete ${plan.name}?`}
        submit={() => client.DELETE("/v1/admin/plans/{name}", { params: { path } })}
      >
        Only a plan that no account is on can be deleted, and not the one that new accounts get.
      </Confirm>
    </>
  );
}
