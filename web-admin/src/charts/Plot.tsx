import {
  BarController,
  BarElement,
  CategoryScale,
  Chart as ChartJs,
  type ChartOptions,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { type KeyboardEvent, useRef, useState } from "react";
import { Chart } from "react-chartjs-2";
import { useTimeFormat } from "@/ui/Time";
import type { ChartProps } from "./Chart";
import { usePalette } from "./palette";

ChartJs.register(BarController, BarElement, LineController, LineElement, PointElement);
ChartJs.register(CategoryScale, LinearScale, Tooltip);
ChartJs.defaults.font = { ...ChartJs.defaults.font, family: getComputedStyle(document.body).fontFamily, size: 11 };

const DAY = { month: "short", day: "numeric" } as const;
const CLOCK = { hour: "2-digit", minute: "2-digit" } as const;
const STEP_BY_KEY: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Plot({ title, steps, series, period, lines }: ChartProps) {
  const tick = useTimeFormat(period === "hour" || period === "day" ? CLOCK : DAY);
  const moment = useTimeFormat({ ...DAY, ...CLOCK });
  const paint = usePalette();
  const chart = useRef<ChartJs<"bar" | "line", (number | null)[], string>>(null);
  const [reading, setReading] = useState<number>();

  const labels = steps.map(({ at }) => moment(at));
  const datasets = series.map(({ key, name, color }) => ({
    label: name,
    data: steps.map((step: Record<string, unknown>) => (typeof step[key] === "number" ? step[key] : null)),
    backgroundColor: paint(color),
    borderColor: paint(color),
  }));
  const axis = { stacked: !lines, border: { display: false } };
  const options: ChartOptions<"bar" | "line"> = {
    animation: false,
    maintainAspectRatio: false,
    locale: "en",
    interaction: { mode: "index", intersect: false },
    elements: { line: { borderWidth: 1.5 }, point: { radius: 1.5 } },
    scales: {
      x: {
        ...axis,
        grid: { display: false },
        ticks: {
          color: paint("var(--muted)"),
          maxRotation: 0,
          autoSkipPadding: 40,
          callback: (_value, index) => steps[index] && tick(steps[index].at),
        },
      },
      y: {
        ...axis,
        beginAtZero: true,
        grid: { color: paint("var(--line)"), drawTicks: false },
        ticks: {
          color: paint("var(--muted)"),
          padding: 8,
          precision: 0,
          maxTicksLimit: 5,
          format: { notation: "compact" },
        },
      },
    },
    plugins: {
      tooltip: { boxPadding: 4, callbacks: { label: (item) => describe(item.datasetIndex, item.dataIndex) } },
    },
  };

  function describe(dataset: number, step: number) {
    return `${datasets[dataset]?.label}: ${datasets[dataset]?.data[step]?.toLocaleString("en") ?? "none"}`;
  }

  /** Shows a step's tooltip, as the pointer would. */
  function read(index: number | undefined) {
    setReading(index);
    const active = index === undefined ? [] : datasets.map((_, datasetIndex) => ({ datasetIndex, index }));
    chart.current?.tooltip?.setActiveElements(active, { x: 0, y: 0 });
    chart.current?.update();
  }

  function move({ key }: KeyboardEvent) {
    const by = STEP_BY_KEY[key];
    if (by) read(Math.max(0, Math.min((reading ?? steps.length) + by, steps.length - 1)));
  }

  return (
    <>
      <Chart
        ref={chart}
        type={lines ? "line" : "bar"}
        data={{ labels, datasets }}
        options={options}
        aria-label={`${title}. The arrow keys read each step.`}
        tabIndex={0}
        onKeyDown={move}
        onBlur={() => read(undefined)}
      />
      <p className="unseen" aria-live="polite">
        {reading !== undefined && [labels[reading], ...datasets.map((_, at) => describe(at, reading))].join(", ")}
      </p>
    </>
  );
}
