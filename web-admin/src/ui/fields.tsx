import { type ComponentProps, type ReactNode, useId } from "react";
import { inWords } from "@/lib/format";
import { Concealed } from "./Concealed";
import { useEditedValue, useFieldError } from "./Form";

interface Labelled {
  /** The API's name for it, by which its errors find it. */
  name: string;
  label: string;
  hint?: ReactNode;
}

interface FieldProps extends Labelled {
  /** By default, what the resource under edit has. */
  initial?: string | number | null;
}

function Field({ name, label, hint, initial, children }: FieldProps & { children: (attributes: object) => ReactNode }) {
  const id = useId();
  const error = useFieldError(name);
  const edited = useEditedValue(name);
  const defaultValue = initial ?? edited;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, name, defaultValue, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` })}
      <small id={`${id}-note`} className={error && "error"}>
        {error ? `${label} ${error}` : hint}
      </small>
    </div>
  );
}

type Props<Tag extends "input" | "textarea" | "select"> = FieldProps & ComponentProps<Tag>;

export function Input({ name, label, hint, initial, ...input }: Props<"input">) {
  return (
    <Field {...{ name, label, hint, initial }}>
      {(attributes) => <input autoComplete="off" spellCheck={false} {...attributes} {...input} />}
    </Field>
  );
}

export function PasswordInput({ name, label, hint, initial, ...input }: Props<"input">) {
  return (
    <Field {...{ name, label, hint, initial }}>
      {(attributes) => <Concealed what={label.toLowerCase()} {...attributes} {...input} />}
    </Field>
  );
}

export function CodeInput({ name, label, hint, initial, ...textarea }: Props<"textarea">) {
  return (
    <Field {...{ name, label, hint, initial }}>
      {(attributes) => <textarea rows={3} spellCheck={false} {...attributes} {...textarea} />}
    </Field>
  );
}

/** A word of the API's, or a resource. */
export type Option = string | { id: string; name: string };

export const labelled = (option: Option) =>
  typeof option === "string" ? { id: option, name: inWords(option) } : option;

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
    <Field {...{ name, label, hint, initial }}>
      {(attributes) => (
        <select {...attributes} {...select}>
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

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="section">
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
