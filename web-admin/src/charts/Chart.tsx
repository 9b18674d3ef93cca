import { lazy, Suspense } from "react";
import { useFilters } from "@/lib/location";
import { Segments } from "@/ui/filters";
import { Card } from "@/ui/Page";

// Only a view with a chart loads the chart library.
const Plot = lazy(() => import("./Plot"));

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
  const legend = props.series.map(({ name, color }) => (
    <span key={name} className="legend">
      <i style={{ background: color }} />
      {name}
    </span>
  ));
  return (
    <Card title={props.title} actions={legend}>
      <div className="chart">
        <Suspense>
          <Plot {...props} />
        </Suspense>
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
