import { keepPreviousData } from "@tanstack/react-query";
import { api, withQuery } from "@/api/client";
import { STATUSES } from "@/api/types";
import { toneOf } from "@/ui/Badge";

interface Props {
  event: string;
  /** The events that were listed with it. Their rows all ask the same question, which so takes one request. */
  page: { id: string }[];
  refreshMs: number | false;
}

export function DeliveryStatuses({ event, page, refreshMs }: Props) {
  const question = withQuery({ event_ids: page.map(({ id }) => id).join() });
  const { data } = api.useQuery("get", "/v1/event-statuses", question, {
    gcTime: 0,
    placeholderData: keepPreviousData,
    refetchInterval: refreshMs,
  });
  const statuses = data?.data.find(({ event_id }) => event_id === event)?.statuses;
  if (!statuses) return null;
  if (statuses.length === 0) return <span className="muted">Not sent</span>;
  return STATUSES.filter((status) => statuses.includes(status)).map((status) => (
    <span key={status} className={`badge ${toneOf(status)}`}>
      {statuses.filter((other) => other === status).length} {status}
    </span>
  ));
}
