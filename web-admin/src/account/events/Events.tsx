import type { RowSelectionState } from "@tanstack/react-table";
import { Pause, Play } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { count, counted } from "@/lib/format";
import { useMe } from "@/people/me";
import { Badge } from "@/ui/Badge";
import { Clipped } from "@/ui/Clipped";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { useAccount } from "../access";
import { CancelDeliveries, Erase, Replay } from "../jobs/bulkActions";
import { EndpointLink } from "../names";
import { DeliveryStatuses, type EventPage, useDeliveryStatuses } from "./DeliveryStatuses";
import { EventFilters } from "./EventFilters";
import { Export } from "./Export";
import { Publish } from "./Publish";
import { asQuery, useSelection } from "./useSelection";

const LIVE_MS = 2000;
/** What a receiver has in its log, as the `webhook-id`. */
const OWN_ID = /^msg_[0-9a-f]{32}$/;

export function Events() {
  const { may } = useAccount();
  const [wantsLive, setWantsLive] = useState(!useMe().operator);
  const [ticked, setTicked] = useState<RowSelectionState>({});
  const select = useSelection();
  const isFiltered = Object.values(select).some(Boolean);
  const tickedIn = (pages: EventPage[]) =>
    pages.flatMap(({ data }) => data.map(({ id }) => id)).filter((id) => ticked[id]);
  // A search in bodies is too costly to repeat, and a refresh would fetch each page that has been opened.
  const isCheap = (pages: EventPage[]) => !select.q && !select.texts && pages.length <= 1;
  // New rows would push ticked ones out of the list.
  const canBeLive = (pages: EventPage[] = []) => isCheap(pages) && tickedIn(pages).length === 0;
  const events = api.useInfiniteQuery("get", "/v1/events", withQuery(asQuery(select)), {
    ...PAGED,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => wantsLive && canBeLive(state.data?.pages) && LIVE_MS,
  });
  const pages = events.data?.pages ?? [];
  const statuses = useDeliveryStatuses(pages, wantsLive && isCheap(pages) && LIVE_MS);
  const event_ids = tickedIn(pages);
  const hasTicked = event_ids.length > 0;
  // The filters still say which of a ticked event's destinations are meant, and what text an erasure must remove.
  const target = hasTicked ? { ...select, event_ids } : select;

  const actions = (
    <>
      {hasTicked && (
        <span className="muted" role="status">
          {count(event_ids.length)} selected
        </span>
      )}
      {canBeLive(pages) && (
        <button onClick={() => setWantsLive(!wantsLive)}>
          {wantsLive ? (
            <>
              <Pause />
              Pause
            </>
          ) : (
            <>
              <Play />
              Go live
            </>
          )}
        </button>
      )}
      {may.configure && !hasTicked && <Publish />}
      {may.readBodies && !hasTicked && <Export select={select} />}
      {may.erase && (isFiltered || hasTicked) && <Erase select={target} />}
      {may.configure && select.delivery_status === "pending" && <CancelDeliveries select={target} />}
      {may.configure && <Replay select={target} />}
    </>
  );
  return (
    <Page title="Events" actions={actions}>
      <EventFilters />
      <Card>
        <PagedTable
          query={events}
          selection={may.configure ? { state: ticked, onChange: setTicked } : undefined}
          empty={
            isFiltered ? (
              <NoMatch id={select.provider_event_id} />
            ) : (
              <Empty title="No events yet">They show here as they arrive.</Empty>
            )
          }
          columns={{
            Type: ({ id, type, duplicates, erased_at }) => (
              <>
                <Link href={`/events/${id}`}>
                  <Clipped text={type ?? "Untyped event"} />
                </Link>{" "}
                {erased_at && <Badge state="erased" />}{" "}
                {duplicates > 0 && <span className="badge plain">{counted(duplicates, "duplicate")}</span>}
              </>
            ),
            Deliveries: (event) => <DeliveryStatuses statuses={statuses?.[event.id]} />,
            "Provider’s id": (event) => <code className="muted clipped">{event.provider_event_id}</code>,
            Endpoint: (event) => <EndpointLink id={event.endpoint_id} />,
            Received: { time: (event) => event.received_at },
          }}
        />
      </Card>
    </Page>
  );
}

function NoMatch({ id = "" }: { id?: string }) {
  const retention = useAccount().account.limits.event_retention;
  if (OWN_ID.test(id))
    return (
      <Empty title="That is Hookstead’s id, not a provider’s">
        <Link href={`/events/${id}`}>Open the event</Link>
      </Empty>
    );
  return (
    <Empty title="No event matches">
      If the provider sent it, it may have been <Link href="/rejections">rejected</Link>, be of a type that its endpoint
      ignores, or be older than {retention}. <Link href="/events">Clear the filters</Link>
    </Empty>
  );
}
