import { Link } from "wouter";
import { api, byId, client, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { type Delivery, type Destination, STATUSES } from "@/api/types";
import { count, inWords } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Badge } from "@/ui/Badge";
import { Copyable } from "@/ui/Copyable";
import { SelectFilter } from "@/ui/filters";
import { Card, Facts, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty, Loaded, Notice } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount, useRefresh } from "../access";
import { EndpointLink } from "../names";
import { OverlapNotice } from "../overlap";
import { WaitsForScript, waitsForScript } from "../scripts/links";
import { brokerFacts } from "./brokers";
import { authName } from "./credentials";
import { DestinationActions } from "./DestinationActions";
import { KINDS } from "./kinds";
import { describeTls } from "./tls";
import { useDestination } from "./useDestination";

export function DestinationDetail({ id }: { id: string }) {
  const { may } = useAccount();
  const query = useDestination(id);
  return (
    <Loaded query={query}>
      {(destination) => (
        <Page
          title={destination.name}
          badge={<Badge state={destination.health.state} />}
          parent={{ name: "Destinations", href: "/destinations" }}
          actions={may.configure && <DestinationActions destination={destination} />}
        >
          {destination.paused_reason === "gone" && (
            <Notice tone="warn">It was paused because the receiver answered 410 Gone.</Notice>
          )}
          {destination.health.state === "down" && (
            <Notice tone="bad">
              Deliveries wait until the receiver answers again. Next probe:{" "}
              <Time at={destination.health.next_probe_at} />
            </Notice>
          )}
          {destination.health.state === "no_endpoints" && (
            <Notice tone="warn">
              It gets no webhooks, because it has no endpoint to get them from. Published events that name it still
              arrive.
            </Notice>
          )}
          {destination.old_secret_expires_at && (
            <OverlapNotice
              of="secret"
              expires_at={destination.old_secret_expires_at}
              end={() => client.POST("/v1/destinations/{id}/end-overlap", byId(id))}
            >
              Attempts will be signed with the new secret alone, so an app that has only the old one will refuse them.
            </OverlapNotice>
          )}
          <Settings destination={destination} />
          <RecentDeliveries destination={id} />
        </Page>
      )}
    </Loaded>
  );
}

function Settings({ destination }: { destination: Destination }) {
  const { may } = useAccount();
  const { id, url, health, breaker, filter, ordering, debounce, rate_limit, transform } = destination;
  const sending = {
    Timeout: destination.timeout,
    Pace: `${destination.max_concurrency} at once${rate_limit ? `, ${rate_limit} a second` : ""}`,
    Breaker: breaker ? `After ${breaker.failures} failed events and ${breaker.after}` : "Off",
  };
  return (
    <div className="columns">
      <Card title="Routing">
        <Facts
          facts={{
            Id: <Copyable name="id" text={id} />,
            Kind: KINDS[destination.kind].name,
            URL:
              destination.kind === "pull" ? (
                <code>POST /v1/destinations/{id}/pull</code>
              ) : (
                url && (may.configure ? <Copyable name="URL" text={url} /> : <code>{url}…</code>)
              ),
            ...brokerFacts(destination),
            Endpoints: (
              <span className="row">
                {destination.endpoint_ids?.map((id) => <EndpointLink key={id} id={id} />) ?? "All"}
                {destination.endpoint_ids?.length === 0 && "None"}
              </span>
            ),
            "Event types": destination.event_types?.join(", ") ?? "All",
            Filter: filter ? <code>{JSON.stringify(filter)}</code> : "None",
            Ordering: ordering ? `By ${ordering.key ?? "arrival"}` : "None",
            Delay: destination.delay,
            Debounce:
              debounce &&
              `By ${debounce.key}, for ${debounce.wait}${debounce.max_wait ? ` and at most ${debounce.max_wait}` : ""}`,
          }}
        />
      </Card>
      <Card title="Delivery">
        <Facts
          facts={{
            Backlog: count(health.backlog),
            "Failing since": health.failing_since && <Time at={health.failing_since} />,
            Retries: destination.retry_schedule.join(", ") || "None",
            "Gives up on": destination.give_up_on.join(", ") || null,
            ...(destination.kind !== "pull" && sending),
            "Backlog alert": destination.backlog_alert_after ? `After ${destination.backlog_alert_after}` : "Never",
            Signing: inWords(destination.signing),
            Authentication: destination.auth_type && authName(destination.auth_type),
            Headers: destination.header_names.join(", ") || null,
            TLS: describeTls(destination.tls),
            Script: transform ? "Runs on each event" : "None",
            "Script’s secrets": transform?.env_names.join(", ") || null,
          }}
        />
      </Card>
    </div>
  );
}

function lastAnswer(delivery: Delivery) {
  if (waitsForScript(delivery)) return <WaitsForScript delivery={delivery} />;
  const { status, reason, last_response_status, last_error } = delivery;
  // An earlier script's failure is no longer the answer once its correction has skipped the event.
  if (reason === "transform_skipped") return "Skipped by the script";
  return last_response_status ?? inWords(last_error ?? reason ?? (status === "delivered" ? "accepted" : ""));
}

function RecentDeliveries({ destination }: { destination: string }) {
  const [filters, change] = useFilters(["status"]);
  const status = STATUSES.find((status) => status === filters.status);
  const deliveries = api.useInfiniteQuery("get", "/v1/deliveries", withQuery({ destination_id: destination, status }), {
    ...PAGED,
    ...useRefresh(),
  });
  return (
    <Card
      title="Deliveries"
      actions={
        <SelectFilter label="Status" options={STATUSES} value={status} onChange={(status) => change({ status })} />
      }
    >
      <PagedTable
        query={deliveries}
        empty={<Empty title="No deliveries" />}
        columns={{
          Event: ({ event_id }) => (
            <Link href={`/events/${event_id}`}>
              <code>{event_id}</code>
            </Link>
          ),
          Status: (delivery) => <Badge state={delivery.status} />,
          "Last answer": lastAnswer,
          Attempts: { figure: (delivery) => delivery.attempts },
          Created: { time: (delivery) => delivery.created_at },
        }}
      />
    </Card>
  );
}
