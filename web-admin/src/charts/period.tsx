import { useFilters } from "@/lib/location";
import { Segments } from "@/ui/filters";

const PERIODS = ["hour", "day", "week", "month"] as const;

export type Period = (typeof PERIODS)[number];

/** The period in the URL, and the control that changes it. */
export function usePeriod() {
  const [filters, change] = useFilters(["period"]);
  const period = PERIODS.find((period) => period === filters.period) ?? "hour";
  return [
    period,
    <Segments label="Period" options={PERIODS} value={period} onChange={(period) => change({ period })} />,
  ] as const;
}
