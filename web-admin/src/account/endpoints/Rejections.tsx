import { useQuery } from "@tanstack/react-query";
import { api, byId, client, dataOf, withQuery } from "@/api/client";
import { allPages, PAGED } from "@/api/pages";
import { bytes, capitalised, counted, inWords } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Select } from "@/ui/fields";
import { SelectFilter } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { Empty, Notice } from "@/ui/states";
import { PagedTable } from "@/ui/PagedTable";
import { useAccount, useRefresh } from "../access";
import { JobProgress } from "../jobs/progress";
import { EndpointLink, useEndpoints } from "../names";

async function fixAndRetry(entries: Entries) {
  const endpoint_id = entries.text("endpoint_id");
  const secret = entries.optional("secret");
  if (secret) await client.PATCH("/v1/endpoints/{id}", { ...byId(endpoint_id), body: { secret } });
  return dataOf(client.POST("/v1/rejections/retry", { body: { endpoint_id } }));
}

/** Reading them all is bounded, because an endpoint keeps at most 10,000. */
function RejectionCount({ endpoint_id }: { endpoint_id: string }) {
  const { data } = useQuery({
    queryKey: ["rejection-count", endpoint_id],
    queryFn: async () => (await allPages((page) => client.GET("/v1/rejections", page), { endpoint_id })).length,
    gcTime: 0,
  });
  return <strong role="status">{data === undefined ? "All of them" : counted(data, "request")}</strong>;
}

export function Rejections() {
  const { may } = useAccount();
  const endpoints = useEndpoints().data ?? [];
  const [{ endpoint_id }, , bind] = useFilters(["endpoint_id"]);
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
          <RejectionCount endpoint_id={endpoint_id} /> will be gone, and can no longer be retried.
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
        <SelectFilter label="Endpoint" options={endpoints} {...bind("endpoint_id")} />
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
            Size: { figure: (rejection) => rejection.body_bytes, format: bytes },
            Received: { time: (rejection) => rejection.received_at },
          }}
        />
      </Card>
    </Page>
  );
}
