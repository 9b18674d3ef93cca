import type { Schemas } from "@/api/types";
import { count, sum } from "@/lib/format";
import { Chart } from "./Chart";
import type { Period } from "./period";

type Steps = Schemas["TrafficStep"][];

const REQUESTS = [
  { key: "accepted", name: "Accepted", color: "var(--chart-main)" },
  { key: "duplicates", name: "Duplicate", color: "var(--chart-quiet)" },
  { key: "rejected", name: "Rejected", color: "var(--chart-bad)" },
] as const;

const DELIVERIES = [
  { key: "delivered", name: "Delivered", color: "var(--chart-good)" },
  { key: "pending", name: "Pending", color: "var(--chart-warn)" },
  { key: "failed", name: "Failed", color: "var(--chart-bad)" },
] as const;

export const trafficTotals = (steps: Steps) =>
  Object.fromEntries(
    [...REQUESTS, ...DELIVERIES].map(({ key, name }) => [name, count(sum(steps, (step) => step[key]))]),
  );

export function TrafficCharts({ steps, period }: { steps: Steps; period: Period }) {
  return (
    <div className="columns">
      <Chart title="Requests" series={REQUESTS} steps={steps} period={period} />
      <Chart title="Deliveries" series={DELIVERIES} steps={steps} period={period} />
    </div>
  );
}
