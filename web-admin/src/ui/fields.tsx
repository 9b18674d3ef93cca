import { type ComponentProps, type ReactNode, useId } from "react";
import { inWords } from "@/lib/format";
import { useFieldError } from "./Form";

interface Labelled {
  /** The API's name for it, by which its errors find it. */
  name: string;
  label: string;
  hint?: ReactNode;
}

function Field({ name, label, hint, children }: Labelled & { children: (attributes: object) => ReactNode }) {
  const id = useId();
  const error = useFieldError(name);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, name, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` })}
      <small id={`${id}-note`} className={error && "error"}>
        {error ? `${label} ${error}` : hint}
      </small>
    </div>
  );
}

type Props<Tag extends "input" | "textarea" | "select"> = Labelled &
  ComponentProps<Tag> & { initial?: string | number | null };

export function Input({ name, label, hint, initial, ...input }: Props<"input">) {
  return (
    <Field {...{ name, label, hint }}>
      {(attributes) => (
        <input autoComplete="off" spellCheck={false} defaultValue={initial ?? ""} {...attributes} {...input} />
      )}
    </Field>
  );
}

export function CodeInput({ name, label, hint, initial, ...textarea }: Props<"textarea">) {
  return (
    <Field {...{ name, label, hint }}>
      {(attributes) => (
        <textarea rows={3} spellCheck={false} defaultValue={initial ?? ""} {...attributes} {...textarea} />
      )}
    </Field>
  );
}

/** A word of the API's, or a resource. */
export type Option = string | { id: string; name: string };

const labelled = (option: Option) => (typeof option === "string" ? { id: option, name: inWords(option) } : option);

export function Options({ options, none }: { options: readonly Option[]; none?: string }) {
  return (
    <>
      {none && <option value="">{none}</option>}
      {options.map(labelled).map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </>
  );
}

export function Select({
  name,
  label,
  hint,
  initial,
  options,
  none,
  ...select
}: Props<"select"> & ComponentProps<typeof Options>) {
  return (
    <Field {...{ name, label, hint }}>
      {(attributes) => (
        <select defaultValue={initial ?? undefined} {...attributes} {...select}>
          <Options options={options} none={none} />
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, ...input }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

/** For a list where null means all, now and later. Its master box is named `all_<name>`. */
export function AllOrSome({
  name,
  label,
  options,
  initial,
}: Labelled & { options: readonly Option[]; initial?: string[] | null }) {
  const error = useFieldError(name);
  return (
    <fieldset className="field all-or-some">
      <legend>{label}</legend>
      <Checkbox name={`all_${name}`} label="All" defaultChecked={!initial} />
      <div className="row">
        {options.map(labelled).map((option) => (
          <Checkbox
            key={option.id}
            name={name}
            value={option.id}
            label={option.name}
            defaultChecked={initial?.includes(option.id)}
          />
        ))}
      </div>
      <small className="error">{error && `${label} ${error}`}</small>
    </fieldset>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="section">
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
