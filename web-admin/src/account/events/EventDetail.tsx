import { Redirect } from "wouter";
import { api, byId, client, dataOf } from "@/api/client";
import { saveJson } from "@/lib/download";
import { bytes, count } from "@/lib/format";
import { ActionButton } from "@/ui/ActionButton";
import { Copyable } from "@/ui/Copyable";
import { Card, Facts, Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount, useRefresh } from "../access";
import { DuplicatesOf } from "../endpoints/Duplicates";
import { Erase, Replay } from "../jobs/bulkActions";
import { EndpointLink } from "../names";
import { Body } from "./Body";
import { Deliveries } from "./Deliveries";

export function EventDetail({ id }: { id: string }) {
  const { may } = useAccount();
  const select = { event_ids: [id] };
  const query = api.useQuery("get", "/v1/events/{id}", byId(id), useRefresh());
  // The address may hold the new webhook-id of a replay.
  if (query.data && query.data.id !== id) return <Redirect to={`/events/${query.data.id}`} replace />;
  const downloadTrace = async () =>
    saveJson(`trace-${id}.json`, await dataOf(client.GET("/v1/events/{id}/trace", byId(id))));
  return (
    <Loaded query={query}>
      {(event) => (
        <Page
          title={event.type ?? "Untyped event"}
          parent={{ name: "Events", href: "/events" }}
          actions={
            <>
              {may.readBodies && <ActionButton action={downloadTrace}>Download trace</ActionButton>}
              {may.erase && <Erase select={select} />}
              {may.configure && !event.erased_at && <Replay select={select} />}
            </>
          }
        >
          <div className="columns">
            <div className="stack">
              <Card title="Details">
                <Facts
                  facts={{
                    Id: <Copyable name="id" text={id} />,
                    "Provider’s id": event.provider_event_id && (
                      <Copyable name="provider’s id" text={event.provider_event_id} />
                    ),
                    Endpoint: <EndpointLink id={event.endpoint_id} />,
                    Request: `${event.method}, ${bytes(event.body_bytes)}`,
                    ...(event.path && { Path: <code>{event.path}</code> }),
                    ...(event.source === "released" && { Source: "A duplicate that was released" }),
                    ...(event.source === "recovered" && {
                      Source: "Recovered from its provider, since its webhook never came",
                    }),
                    Received: <Time at={event.received_at} />,
                    Expires: <Time at={event.expires_at} otherwise="Not while the account is on hold" />,
                    Duplicates: count(event.duplicates),
                  }}
                />
              </Card>
              <Deliveries event={event} />
              {event.duplicates > 0 && <DuplicatesOf event={event} />}
            </div>
            <div className="stack">
              {event.erased_at ? (
                <Card title="Body">
                  <Empty title="The body has been erased">
                    <Time at={event.erased_at} />
                  </Empty>
                </Card>
              ) : may.readBodies ? (
                <Body event={event} />
              ) : (
                <Card title="Body">
                  <Empty title="Viewers cannot read bodies">An admin can make you a developer.</Empty>
                </Card>
              )}
              {Object.keys(event.headers).length > 0 && (
                <Card title="Headers">
                  <div className="verbatim">
                    <Facts facts={event.headers} />
                  </div>
                </Card>
              )}
            </div>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
