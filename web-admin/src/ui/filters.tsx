import { inWords } from "@/lib/format";
import { type Option, Options } from "./fields";

interface FilterProps {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}

/** Applies on Enter or on leaving it, since a search can be costly. */
export function TextFilter({ label, value = "", onChange }: FilterProps) {
  const apply = ({ value: typed }: HTMLInputElement) => typed.trim() !== value && onChange(typed.trim());
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={value}
      ref={(input) => {
        if (input && input !== document.activeElement) input.value = value;
      }}
      onBlur={(event) => apply(event.target)}
      onChange={(event) => event.target.value === "" && apply(event.target)}
      onKeyDown={(event) => event.key === "Enter" && apply(event.currentTarget)}
    />
  );
}

export function SelectFilter({ label, value = "", onChange, options }: FilterProps & { options: readonly Option[] }) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      <Options options={options} none={`Any ${label.toLowerCase()}`} />
    </select>
  );
}

/** Shows local time, and gives UTC, so that a shared URL means the same everywhere. */
export function TimeFilter({ label, value = "", onChange }: FilterProps) {
  const time = new Date(value);
  const local = isNaN(time.getTime())
    ? ""
    : new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return (
    <label className="time-filter">
      {label}
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        defaultValue={local}
        ref={(input) => {
          if (input && input !== document.activeElement) input.value = local;
        }}
        onChange={({ target }) => onChange(target.value && new Date(target.value).toISOString())}
      />
    </label>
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
    <div className="segments" role="group" aria-label={label}>
      {options.map((option) => (
        <button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {inWords(option)}
        </button>
      ))}
    </div>
  );
}
