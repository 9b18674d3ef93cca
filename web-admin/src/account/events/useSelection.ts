import { type Selection, STATUSES } from "@/api/types";
import { useFilters } from "@/lib/location";
import { splitLines } from "@/ui/Entries";

/** These are folded away until one of them is set. */
export const RARE_FILTERS = ["webhook_id", "response_status", "attempted_since", "attempted_until", "texts"] as const;

const FILTERS = [
  "provider_event_id",
  "q",
  "type",
  "endpoint_id",
  "delivery_status",
  "unrouted",
  "since",
  "until",
  "job_id",
  ...RARE_FILTERS,
] as const;

export const useEventFilters = () => useFilters(FILTERS);

/** The list's filters, as a job takes them. */
export function useSelection() {
  const [filters] = useEventFilters();
  return {
    ...filters,
    texts: filters.texts ? splitLines(filters.texts) : undefined,
    delivery_status: STATUSES.find((status) => status === filters.delivery_status),
    unrouted: filters.unrouted === "true" || undefined,
  } satisfies Selection;
}

export type ListSelection = ReturnType<typeof useSelection>;

/** A query takes a list of texts as JSON. */
export const asQuery = (select: ListSelection) => ({ ...select, texts: select.texts && JSON.stringify(select.texts) });
