import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { api, byId, client } from "@/api/client";
import { allPages, PAGED } from "@/api/pages";
import type { Attempt, Delivery, Schemas, WebhookEvent } from "@/api/types";
import { count, inWords } from "@/lib/format";
import { ActionButton } from "@/ui/ActionButton";
import { Badge, toneOf } from "@/ui/Badge";
import { Card } from "@/ui/Page";
import { ShowOlder } from "@/ui/PagedTable";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount, useRefresh } from "../access";
import { DestinationLink, useDestinations } from "../names";
import { scriptPath, WaitsForScript, waitsForScript } from "../scripts/links";
import { AttemptSummary } from "./AttemptSummary";

const WHY_ENDED: Record<Schemas["Reason"], string> = {
  retries_exhausted: "Every attempt in the retry schedule failed.",
  refused: "The receiver answered with a status that the destination gives up on.",
  event_unreadable: "The stored event could not be read.",
  dedup_key_reused: "Another event with a different body has its dedup key. A replay releases it.",
  stale_event: "It is older than the dedup window, so it may be a duplicate. A replay releases it.",
  superseded: "A newer event with its ordering or debounce key took its place.",
  transform_skipped: "The destination’s script skipped it.",
  destination_deleted: "The destination was deleted.",
  cancelled_by_request: "Someone cancelled it.",
  event_erased: "The event was erased.",
  retention_ended: "Retention ended before it could be delivered.",
};

const WHY_NOT_ROUTED: Record<string, string> = {
  created_later: "The destination was created after this event arrived.",
  not_addressed: "The event was published to other destinations only.",
  endpoint_not_selected: "The destination does not take events from this endpoint.",
  type_not_selected: "The destination does not take this type of event.",
  filtered_out: "The destination’s filter left this event out.",
  changed_since: "The destination’s settings did not take this event then. Today’s would.",
};

const SHOWN_AT_A_TIME = 25;

const newestThenTroubled = (a: Delivery, b: Delivery) =>
  Date.parse(b.created_at) - Date.parse(a.created_at) ||
  Number(a.status === "delivered") - Number(b.status === "delivered");

/** For each destination, what became of the event, or why it was not sent there. */
export function Deliveries({ event }: { event: WebhookEvent }) {
  const deliveries = useQuery({
    queryKey: ["deliveries", event.id],
    queryFn: () => allPages((page) => client.GET("/v1/deliveries", page), { event_id: event.id }),
    ...useRefresh(2000),
  });
  const routing = api.useQuery("get", "/v1/events/{id}/routing", byId(event.id));
  const sentTo = new Set(deliveries.data?.map(({ destination_id }) => destination_id));
  return (
    <Card title="Deliveries">
      <Loaded query={deliveries}>
        {(all) => (
          <FirstFew of="deliveries">
            {all.toSorted(newestThenTroubled).map((delivery) => (
              <Timeline key={delivery.id} delivery={delivery} />
            ))}
          </FirstFew>
        )}
      </Loaded>
      <Loaded query={routing}>
        {({ data }) =>
          data.length === 0 && deliveries.data?.length === 0 ? (
            <Empty title="The account has no destination">Add one, then replay this event.</Empty>
          ) : (
            <FirstFew of="that it was not sent to">
              {data
                .filter(({ destination_id, reason }) => reason !== "matched" && !sentTo.has(destination_id))
                .map((routing) => (
                  <NotSent key={routing.destination_id} {...routing} />
                ))}
            </FirstFew>
          )
        }
      </Loaded>
    </Card>
  );
}

/** An account may have hundreds of destinations, and each timeline costs a request. */
function FirstFew({ of, children }: { of: string; children: ReactNode[] }) {
  const [shown, setShown] = useState(SHOWN_AT_A_TIME);
  return (
    <>
      {children.slice(0, shown)}
      {children.length > shown && (
        <div className="delivery">
          <button onClick={() => setShown(shown + SHOWN_AT_A_TIME)}>
            Show more of the {count(children.length)} {of}
          </button>
        </div>
      )}
    </>
  );
}

function NotSent({ destination_id, reason }: Schemas["Routing"]) {
  return (
    <div className="delivery">
      <div className="row">
        <DestinationLink id={destination_id} />
        <Badge state="not_sent" />
      </div>
      <p className="muted">{WHY_NOT_ROUTED[reason] ?? inWords(reason)}</p>
    </div>
  );
}

function Timeline({ delivery }: { delivery: Delivery }) {
  const { id, status, reason } = delivery;
  const { may } = useAccount();
  const destination = useDestinations().data?.find(({ id }) => id === delivery.destination_id);
  const attempts = api.useInfiniteQuery("get", "/v1/deliveries/{id}/attempts", byId(id), {
    ...PAGED,
    refetchInterval: ({ state }) =>
      (state.data?.pages[0]?.data[0]?.number ?? 0) < delivery.attempts && !state.error && 200,
  });
  const health = destination?.health.state;
  return (
    <div className="delivery stack">
      <div className="row">
        <DestinationLink id={delivery.destination_id} />
        <Badge state={status} />
        {may.configure && destination?.transform && reason !== "event_erased" && !waitsForScript(delivery) && (
          <Link href={scriptPath(destination.id, delivery.event_id)}>Try the script on it</Link>
        )}
        {may.configure && status !== "delivered" && reason !== "event_erased" && destination && (
          <ActionButton
            action={() => client.POST("/v1/deliveries/{id}/retry", byId(id))}
            done="The delivery is due now."
          >
            Retry now
          </ActionButton>
        )}
      </div>
      {delivery.webhook_id !== delivery.event_id && (
        <small>
          Sent with the new webhook-id <code>{delivery.webhook_id}</code>
        </small>
      )}
      <Loaded query={attempts}>
        {({ pages }) => (
          <ol className="timeline">
            {attempts.hasNextPage && (
              <li className="plain">
                <span>
                  <ShowOlder query={attempts} />
                </span>
              </li>
            )}
            {pages
              .flatMap(({ data }) => data)
              .toReversed()
              .map((attempt) => (
                <li key={attempt.number} className={succeeded(attempt) ? "good" : "bad"}>
                  <AttemptSummary attempt={attempt} />
                </li>
              ))}
            {reason && <li className={toneOf(status)}>{WHY_ENDED[reason]}</li>}
            {status === "pending" && (
              <li className="warn">
                {waitsForScript(delivery) ? (
                  <WaitsForScript delivery={delivery} />
                ) : health === "paused" || health === "down" ? (
                  `It waits while the destination is ${health}.`
                ) : (
                  <span>
                    Next attempt: <Time at={delivery.next_attempt_at} otherwise="after the event ahead of it" />
                  </span>
                )}
              </li>
            )}
          </ol>
        )}
      </Loaded>
    </div>
  );
}

const succeeded = ({ error, response_status }: Attempt) => !error && (response_status ?? 200) < 300;
