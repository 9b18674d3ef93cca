import { Link } from "wouter";
import { api, byId, client, dataOf, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas, WebhookEvent } from "@/api/types";
import { saveAs } from "@/lib/download";
import { bytes } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { ActionButton } from "@/ui/ActionButton";
import { Clipped } from "@/ui/Clipped";
import { Confirm, FormDialog } from "@/ui/Dialog";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { useAccount, useRefresh } from "../access";
import { EndpointFilter, EndpointLink } from "../names";

export function Duplicates() {
  const [{ endpoint_id }, , bind] = useFilters(["endpoint_id"]);
  const duplicates = api.useInfiniteQuery("get", "/v1/duplicates", withQuery({ endpoint_id }), {
    ...PAGED,
    ...useRefresh(),
  });
  return (
    <Page
      title="Duplicates"
      about="Requests with the id of an earlier event, and another body. Release any that is an event of its own."
    >
      <div className="filters">
        <EndpointFilter {...bind("endpoint_id")} />
      </div>
      <Card>
        <PagedTable
          query={duplicates}
          empty={<Empty title="No duplicates are kept">A repeat with the same body is only counted.</Empty>}
          columns={{
            "Repeat of": ({ event_id, type }) => (
              <Link href={`/events/${event_id}`}>
                <Clipped text={type ?? "Untyped event"} />
              </Link>
            ),
            Endpoint: (duplicate) => <EndpointLink id={duplicate.endpoint_id} />,
            Size: { figure: (duplicate) => duplicate.body_bytes, format: bytes },
            Received: { time: (duplicate) => duplicate.received_at },
            Actions: (duplicate) => <Actions duplicate={duplicate} />,
          }}
        />
      </Card>
    </Page>
  );
}

function Actions({ duplicate: { id, released_as } }: { duplicate: Schemas["KeptDuplicate"] }) {
  const { may } = useAccount();
  const download = async () =>
    saveAs(id, await dataOf(client.GET("/v1/duplicates/{id}/body", { ...byId(id), parseAs: "blob" })));
  if (released_as) return <Link href={`/events/${released_as}`}>Released</Link>;
  return (
    <>
      {may.readBodies && <ActionButton action={download}>Download</ActionButton>}
      {may.configure && (
        <>
          <FormDialog
            opener="Release"
            title="Release this duplicate?"
            submitLabel="Release"
            done="It is now an event of its own."
            submit={() => client.POST("/v1/duplicates/{id}/release", byId(id))}
          >
            <p>It becomes an event with an id of its own. Your apps get it as well as the first.</p>
          </FormDialog>
          <Confirm
            opener="Delete"
            title="Delete this duplicate?"
            done="The duplicate is deleted."
            submit={() => client.DELETE("/v1/duplicates/{id}", byId(id))}
          >
            Its body will be gone, and it can no longer be released.
          </Confirm>
        </>
      )}
    </>
  );
}

export function DuplicatesOf({ event }: { event: WebhookEvent }) {
  const duplicates = api.useInfiniteQuery("get", "/v1/events/{id}/duplicates", byId(event.id), PAGED);
  const kept = <Link href={`/duplicates?endpoint_id=${event.endpoint_id}`}>Differs</Link>;
  return (
    <Card title="Duplicates">
      <PagedTable
        query={duplicates}
        empty={<Empty title="No duplicates" />}
        columns={{
          Received: { time: (duplicate) => duplicate.received_at },
          Body: ({ same_body }) => (same_body === false ? kept : same_body ? "The same" : "Not compared"),
        }}
      />
    </Card>
  );
}
