import { useState } from "react";
import { Link } from "wouter";
import { STATUSES } from "@/api/types";
import { LinesFilter, Segments, TextFilter, TimeFilter, TimeRange } from "@/ui/filters";
import { Notice } from "@/ui/states";
import { useAccount } from "../access";
import { EndpointFilter } from "../names";
import { RARE_FILTERS, useEventFilters } from "./useSelection";

export function EventFilters() {
  const { may } = useAccount();
  const [filters, change, bind] = useEventFilters();
  const inUse = RARE_FILTERS.filter((name) => filters[name]).length;
  const [startsOpen] = useState(inUse > 0);
  return (
    <>
      <div className="filters">
        <TextFilter label="Provider’s event id" {...bind("provider_event_id")} />
        {may.readBodies && <TextFilter label="Text in the body" {...bind("q")} />}
        <TextFilter label="Type" {...bind("type")} />
        <EndpointFilter offersPublished {...bind("endpoint_id")} />
      </div>
      <div className="filters spread">
        <Segments
          label="Delivery status"
          options={["all", ...STATUSES, "unrouted"]}
          value={filters.unrouted === "true" ? "unrouted" : (filters.delivery_status ?? "all")}
          onChange={(status) =>
            change({
              delivery_status: STATUSES.find((it) => it === status),
              unrouted: status === "unrouted" ? "true" : "",
            })
          }
        />
        <TimeRange bind={bind} />
      </div>
      <details className="more-filters" open={startsOpen}>
        <summary>More filters{inUse > 0 && `, ${inUse} in use`}</summary>
        <div className="filters">
          <TextFilter label="Webhook id" {...bind("webhook_id")} />
          <TextFilter label="Reply’s status, such as 500 or 5xx" {...bind("response_status")} />
          {may.readBodies && <LinesFilter label="Any of these texts" {...bind("texts")} />}
        </div>
        <div className="filters">
          <TimeFilter label="Attempted from" {...bind("attempted_since")} />
          <TimeFilter label="Attempted to" {...bind("attempted_until")} />
        </div>
      </details>
      {filters.job_id && (
        <Notice action={<button onClick={() => change({ job_id: "" })}>Show all</button>}>
          These are the events that <Link href={`/jobs/${filters.job_id}`}>one job</Link> sent.
        </Notice>
      )}
    </>
  );
}
