import { skipToken, useQuery } from "@tanstack/react-query";
import { byId, client, dataOf, inAccount } from "@/api/client";
import { UNTIL_ENDED } from "@/jobs/polling";
import { count, counted, milliseconds } from "@/lib/format";

const ONCE = { staleTime: "static", gcTime: 0, retry: false } as const;

/** How many of an account's events are past an age, by an erasure's dry run, which changes nothing. */
export function EventCount({ account, olderThan }: { account: string; olderThan: string }) {
  const { headers } = inAccount(account);
  const started = useQuery({
    queryKey: ["event-count", account, olderThan],
    queryFn() {
      const select = { until: new Date(Date.now() - milliseconds(olderThan)).toISOString() };
      return dataOf(client.POST("/v1/erasures", { headers, body: { select, dry_run: true } }));
    },
    ...ONCE,
  });
  const id = started.data?.id;
  const { data: job, isError } = useQuery({
    queryKey: ["event-count", id],
    queryFn: id ? () => dataOf(client.GET("/v1/jobs/{id}", { ...byId(id), headers })) : skipToken,
    ...UNTIL_ENDED,
  });
  const isCounting = !started.isError && !isError && (!job || job.status === "running");
  return (
    <strong role="status">
      {job?.status === "done"
        ? counted(job.matched, "event")
        : isCounting
          ? `${count(job?.matched ?? 0)} events so far, still counting`
          : "events that could not be counted"}
    </strong>
  );
}
