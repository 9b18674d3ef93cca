import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, client, dataOf, withQuery } from "@/api/client";
import { allPages, PAGED } from "@/api/pages";
import { plainly } from "@/api/wording";
import { bytes, capitalised, counted, inWords } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { ActionButton } from "@/ui/ActionButton";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Select } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty, Notice } from "@/ui/states";
import { useAccount, useRefresh } from "../access";
import { JobProgress, useJob } from "../jobs/progress";
import { EndpointFilter, EndpointLink, useEndpoints } from "../names";

async function retry(entries: Entries) {
  const body = { endpoint_id: entries.text("endpoint_id"), secret: entries.secret("secret") };
  return { ...body, job: await dataOf(client.POST("/v1/rejections/retry", { body })) };
}

/** A secret is offered for keeping only once a request has passed under it, so a mistyped one replaces nothing. */
function Retrying({ endpoint_id, secret, job }: Awaited<ReturnType<typeof retry>>) {
  const [isKept, setKept] = useState(false);
  const hasPassed = Boolean(useJob(job.id).data?.processed);
  async function keep() {
    await client.POST("/v1/endpoints/{id}/rotate-secret", { ...byId(endpoint_id), body: { secret } });
    setKept(true);
  }
  return (
    <div className="stack">
      {secret && hasPassed && !isKept && (
        <Notice tone="warn" action={<ActionButton action={keep}>Use this secret</ActionButton>}>
          Requests passed under this secret. New ones fail until the endpoint has it.
        </Notice>
      )}
      {isKept && <Notice>The endpoint has this secret now. The old one also passes for 24 hours.</Notice>}
      <JobProgress job={job} />
    </div>
  );
}

/** Reading them all is bounded, because an endpoint keeps at most 12,500. */
export function RejectionCount({ endpoint_id }: { endpoint_id: string }) {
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
          done="The rejections are deleted."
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
          submit={retry}
          next={(started) => <Retrying {...started} />}
        >
          <p>Those that pass become events, and are delivered.</p>
          <Select
            name="endpoint_id"
            label="Endpoint"
            options={endpoints}
            none="Choose one"
            required
            initial={endpoints.find(({ id }) => id === (endpoint_id ?? shown[0]?.endpoint_id))?.id}
          />
          <Input
            name="secret"
            label="Correct secret"
            hint="It is only tried, and you can then keep it. Leave it empty to use the endpoint’s own."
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
        <EndpointFilter {...bind("endpoint_id")} />
      </div>
      {dropped > 0 && <Notice tone="warn">Not kept, for lack of room: {counted(dropped, "request")}.</Notice>}
      <Card>
        <PagedTable
          query={rejections}
          empty={<Empty title="No rejections">No request that failed verification is waiting.</Empty>}
          columns={{
            Reason: ({ reason, detail, acknowledged }) => (
              <div className="prose">
                {inWords(reason)}
                <br />
                <small>{capitalised(plainly(detail))}</small>
                {acknowledged && (
                  <Notice tone="warn">Its sender got a 2xx from a spool, and will not send it again.</Notice>
                )}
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
