import { timeZone } from "@/lib/preferences";
import { useStore } from "@/lib/store";

const formats = new Map<string, Intl.DateTimeFormat>();

/** Formats in the zone that the user chose. A format is slow to make, so each is kept. */
export function useTimeFormat(options: Intl.DateTimeFormatOptions) {
  const zoned = { ...options, hourCycle: "h23", timeZone: useStore(timeZone) === "UTC" ? "UTC" : undefined } as const;
  return (at: string) => formatFor(zoned).format(new Date(at));
}

function formatFor(options: Intl.DateTimeFormatOptions) {
  const key = JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(undefined, options);
  formats.set(key, format);
  return format;
}

export function Time({ at, otherwise = "—" }: { at: string | null | undefined; otherwise?: string }) {
  const year = at && new Date(at).getFullYear() !== new Date().getFullYear() ? "numeric" : undefined;
  const format = useTimeFormat({
    year,
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    timeZoneName: useStore(timeZone) === "UTC" ? "short" : undefined,
  });
  if (!at) return <span className="muted">{otherwise}</span>;
  return (
    <time dateTime={at} title={new Date(at).toISOString().replace("T", " ").replace("Z", " UTC")}>
      {format(at)}
    </time>
  );
}
