import { useQuery } from "@tanstack/react-query";
import { useFilters } from "@/lib/location";
import { Segments } from "@/ui/filters";
import { Card } from "@/ui/Page";
import { Loaded } from "@/ui/states";

const PERIODS = ["hour", "day", "week", "month"] as const;

export type Period = (typeof PERIODS)[number];

export interface ChartProps {
  title: string;
  period: Period;
  steps: { at: string }[];
  series: { key: string; name: string; color: string }[];
  /** Otherwise stacked bars. */
  lines?: boolean;
}

export function Chart(props: ChartProps) {
  // Only a view with a chart loads the chart library. `lazy` would hold the chart back for 300 ms, however fast it came.
  const library = useQuery({ queryKey: ["plot"], queryFn: () => import("./Plot"), staleTime: "static" });
  const legend = props.series.map(({ name, color }) => (
    <span key={name} className="legend">
      <i style={{ background: color }} />
      {name}
    </span>
  ));
  return (
    <Card title={props.title} actions={legend}>
      <div className="chart">
        <Loaded query={library}>{({ Plot }) => <Plot {...props} />}</Loaded>
      </div>
    </Card>
  );
}

/** The period in the URL, and the control that changes it. */
export function usePeriod() {
  const [filters, change] = useFilters(["period"]);
  const period = PERIODS.find((period) => period === filters.period) ?? "hour";
  return [
    period,
    <Segments label="Period" options={PERIODS} value={period} onChange={(period) => change({ period })} />,
  ] as const;
}
