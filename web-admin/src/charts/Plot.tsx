import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import { useTimeFormat } from "@/ui/Time";
import type { ChartProps } from "./Chart";

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const AXIS = { axisLine: false, tickLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };
const DAY = { month: "short", day: "numeric" } as const;
const CLOCK = { hour: "2-digit", minute: "2-digit" } as const;

export default function Plot({ title, steps, series, period, lines }: ChartProps) {
  const tick = useTimeFormat(period === "hour" || period === "day" ? CLOCK : DAY);
  const moment = useTimeFormat({ ...DAY, ...CLOCK });
  return (
    <ComposedChart responsive width="100%" height={190} data={steps} aria-label={title} barCategoryGap="18%">
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis dataKey="at" tickFormatter={tick} minTickGap={48} {...AXIS} />
      <YAxis width={40} allowDecimals={false} tickFormatter={(value: number) => compact.format(value)} {...AXIS} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: "var(--edge)" }}
        wrapperClassName="chart-tooltip"
        labelFormatter={(at) => (typeof at === "string" ? moment(at) : at)}
      />
      {series.map(({ key, name, color }) => {
        const shared = { dataKey: key, name, isAnimationActive: false };
        return lines ? (
          <Line key={key} {...shared} stroke={color} strokeWidth={1.5} dot={{ r: 1.5, fill: color }} />
        ) : (
          <Bar key={key} {...shared} stackId="total" fill={color} />
        );
      })}
    </ComposedChart>
  );
}
