import * as ToggleGroup from "@radix-ui/react-toggle-group";
import type { FocusEvent } from "react";
import { inWords } from "@/lib/format";
import { timeZone, toUtc } from "@/lib/preferences";
import { useStore } from "@/lib/store";
import { labelled, type Option, Options } from "./fields";

interface FilterProps {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}

/** The props of an input that follows the URL, except while the user types in it. */
const showing = (value: string) => ({
  defaultValue: value,
  ref: (input: HTMLInputElement | HTMLTextAreaElement | null) => {
    if (input && input !== document.activeElement) input.value = value;
  },
});

/** Applies on Enter or on leaving it, since a search can be costly. */
export function TextFilter({ label, value = "", onChange }: FilterProps) {
  const apply = ({ value: typed }: HTMLInputElement) => typed.trim() !== value && onChange(typed.trim());
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      {...showing(value)}
      onBlur={(event) => apply(event.target)}
      onChange={(event) => event.target.value === "" && apply(event.target)}
      onKeyDown={(event) => event.key === "Enter" && apply(event.currentTarget)}
    />
  );
}

/** Takes one value on each line, and applies on leaving it. */
export function LinesFilter({ label, value = "", onChange }: FilterProps) {
  return (
    <textarea
      rows={2}
      aria-label={label}
      placeholder={`${label}, one on each line`}
      spellCheck={false}
      {...showing(value)}
      onBlur={({ target }) => target.value.trim() !== value && onChange(target.value.trim())}
    />
  );
}

interface SelectFilterProps extends FilterProps {
  options: readonly Option[];
  /** What to call a value that is not among the options. */
  unlistedName?: string;
}

export function SelectFilter({ label, value = "", onChange, options, unlistedName = value }: SelectFilterProps) {
  // A link can name what is deleted or not loaded yet. The list is filtered by it all the same.
  const isListed = !value || options.some((option) => labelled(option).id === value);
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      <Options
        options={isListed ? options : [{ id: value, name: unlistedName }, ...options]}
        none={`Any ${label.toLowerCase()}`}
      />
    </select>
  );
}

/** Half a date filters nothing, so the field goes back to what is in force. */
const discardIfPartial =
  (inForce: string) =>
  ({ target }: FocusEvent<HTMLInputElement>) => {
    if (target.validity.badInput) target.value = inForce;
  };

/** Shows the zone that the user chose, and gives UTC, so that a shared URL means the same everywhere. */
export function TimeFilter({ label, value = "", onChange }: FilterProps) {
  const isUtc = useStore(timeZone) === "UTC";
  const time = new Date(value);
  const offsetMs = isUtc ? 0 : time.getTimezoneOffset() * 60_000;
  const local = isNaN(time.getTime()) ? "" : new Date(time.getTime() - offsetMs).toISOString().slice(0, 16);
  const [day = "", clock = ""] = local.split("T");
  const apply = (day: string, clock: string) => onChange(day && toUtc(`${day}T${clock || "00:00"}`));
  // A single field for both has no value until each part is filled, so a day alone would filter nothing.
  return (
    <div className="time-filter">
      <span aria-hidden>{label}</span>
      <input
        type="date"
        aria-label={label}
        max="9999-12-31"
        {...showing(day)}
        onChange={({ target }) => apply(target.value, clock)}
        onBlur={discardIfPartial(day)}
      />
      {day && (
        <input
          type="time"
          aria-label={`${label}, time of day`}
          {...showing(clock)}
          onChange={({ target }) => apply(day, target.value)}
          onBlur={discardIfPartial(clock)}
        />
      )}
    </div>
  );
}

export function TimeRange({ bind }: { bind: (name: "since" | "until") => Omit<FilterProps, "label"> }) {
  return (
    <div className="row">
      <TimeFilter label="From" {...bind("since")} />
      <TimeFilter label="To" {...bind("until")} />
    </div>
  );
}

interface SegmentsProps<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <ToggleGroup.Root type="single" className="segments" aria-label={label} value={value}>
      {options.map((option) => (
        <ToggleGroup.Item key={option} value={option} onClick={() => onChange(option)}>
          {inWords(option)}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
