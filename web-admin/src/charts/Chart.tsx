import { useQuery } from "@tanstack/react-query";
import { Card } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import type { Period } from "./period";

export interface ChartProps {
  title: string;
  period: Period;
  steps: { at: string }[];
  series: readonly { key: string; name: string; color: string }[];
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
