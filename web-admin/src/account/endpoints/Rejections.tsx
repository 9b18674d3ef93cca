import { api, byId, client, dataOf, PAGED, withQuery } from "@/api/client";
import { bytes, capitalised, counted, inWords } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Select } from "@/ui/fields";
import { SelectFilter } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { Empty, Notice } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { useAccount, useRefresh } from "../access";
import { JobProgress } from "../jobs/progress";
import { EndpointLink, useEndpoints } from "../names";

async function fixAndRetry(entries: Entries) {
  const endpoint_id = entries.text("endpoint_id");
  const secret = entries.optional("secret");
  if (secret) await client.PATCH("/v1/endpoints/{id}", { ...byId(endpoint_id), body: { secret } });
  return dataOf(client.POST("/v1/rejections/retry", { body: { endpoint_id } }));
}

export function Rejections() {
  const { may } = useAccount();
  const endpoints = useEndpoints().data?.data ?? [];
  const [{ endpoint_id }, change] = useFilters(["endpoint_id"]);
  const rejections = api.useInfiniteQuery("get", "/v1/rejections", withQuery({ endpoint_id }), {
    ...PAGED,
    ...useRefresh(),
  });
  const shown = rejections.data?.pages.flatMap((page) => page.data) ?? [];
  const dropped = rejections.data?.pages[0]?.dropped ?? 0;
  const actions = (
    <>
      {endpoint_id && shown.length > 0 && (
        <Confirm
          opener="Delete all"
          title="Delete this endpoint’s rejections?"
          submit={() => client.DELETE("/v1/rejections", withQuery({ endpoint_id }))}
        >
          {rejections.hasNextPage && "More than "}
          {counted(shown.length, "request")} will be gone, and can no longer be retried.
        </Confirm>
      )}
      {endpoints.length > 0 && (
        <FormDialog
          opener="Fix and retry"
          look="primary"
          title="Verify rejected requests again"
          submitLabel="Retry"
          submit={fixAndRetry}
          next={(job) => <JobProgress job={job} />}
        >
          <p>Those that pass under the endpoint’s secret become events, and are delivered.</p>
          <Select
            name="endpoint_id"
            label="Endpoint"
            options={endpoints}
            initial={endpoint_id ?? shown[0]?.endpoint_id}
          />
          <Input
            name="secret"
            label="Correct secret"
            hint="It replaces the present one. Leave it empty if that is right by now."
          />
        </FormDialog>
      )}
    </>
  );
  return (
    <Page
      title="Rejections"
      about="Requests that failed verification. They are kept, so a wrong secret loses nothing."
      actions={may.configure && actions}
    >
      <div className="filters">
        <SelectFilter
          label="Endpoint"
          options={endpoints}
          value={endpoint_id}
          onChange={(endpoint_id) => change({ endpoint_id })}
        />
      </div>
      {dropped > 0 && <Notice tone="warn">Not kept, for lack of room: {counted(dropped, "request")}.</Notice>}
      <Card>
        <PagedTable
          query={rejections}
          empty={<Empty title="No rejections">No request that failed verification is waiting.</Empty>}
          columns={{
            Reason: ({ reason, detail }) => (
              <div className="prose">
                {inWords(reason)}
                <br />
                <small>{capitalised(detail)}</small>
              </div>
            ),
            Endpoint: (rejection) => <EndpointLink id={rejection.endpoint_id} />,
            From: (rejection) => rejection.address,
            Size: (rejection) => bytes(rejection.body_bytes),
            Received: (rejection) => <Time at={rejection.received_at} />,
          }}
        />
      </Card>
    </Page>
  );
}
