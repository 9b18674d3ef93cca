import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { client, dataOf, withQuery } from "@/api/client";
import { type Schemas, STATUSES } from "@/api/types";
import { toneOf } from "@/ui/Badge";

export interface EventPage {
  data: { id: string }[];
}

/** By event id, with one request for each page of the list. */
export function useDeliveryStatuses(pages: EventPage[], refetchInterval: number | false) {
  const batches = pages.map(({ data }) => data.map(({ id }) => id).join()).filter(Boolean);
  const ask = (event_ids: string) => dataOf(client.GET("/v1/event-statuses", withQuery({ event_ids })));
  return useQuery({
    queryKey: ["event-statuses", batches],
    async queryFn() {
      const answers = await Promise.all(batches.map(ask));
      return Object.fromEntries(
        answers.flatMap(({ data }) => data.map(({ event_id, statuses }) => [event_id, statuses])),
      );
    },
    gcTime: 0,
    placeholderData: keepPreviousData,
    refetchInterval,
  }).data;
}

export function DeliveryStatuses({ statuses }: { statuses?: Schemas["Status"][] }) {
  if (!statuses) return null;
  if (statuses.length === 0) return <span className="muted">Not sent</span>;
  return STATUSES.filter((status) => statuses.includes(status)).map((status) => (
    <span key={status} className={`badge ${toneOf(status)}`}>
      {statuses.filter((other) => other === status).length} {status}
    </span>
  ));
}
