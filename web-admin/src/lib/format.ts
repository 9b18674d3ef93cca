const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export const count = (number: number) => number.toLocaleString("en");

export const counted = (number: number, one: string, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

export function bytes(size: number) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), BYTE_UNITS.length - 1);
  return `${(size / 1024 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${BYTE_UNITS[power]}`;
}

export function duration(seconds: number) {
  if (seconds < 120) return counted(seconds, "second");
  if (seconds < 7200) return counted(Math.round(seconds / 60), "minute");
  if (seconds < 172_800) return counted(Math.round(seconds / 3600), "hour");
  return counted(Math.round(seconds / 86_400), "day");
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Of a duration as the API takes it, such as `90d`, `14 days` or `forever`. */
export function milliseconds(span: string) {
  const parts = [...span.toLowerCase().matchAll(/(\d+)\s*(ms|[a-z])/g)];
  return parts.length === 0 ? Infinity : sum(parts, ([, amount, unit = ""]) => Number(amount) * (UNIT_MS[unit] ?? NaN));
}

export const listed = (items: string[]) => new Intl.ListFormat("en-GB").format(items);

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** `retries_exhausted` becomes "Retries exhausted". */
export const inWords = (name: string) => capitalised(name.replaceAll("_", " "));

export const sum = <T>(items: T[], of: (item: T) => number) => items.reduce((total, item) => total + of(item), 0);
