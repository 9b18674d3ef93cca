import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useState } from "react";
import { ApiError, explain } from "@/api/error";
import type { Schemas } from "@/api/types";
import { Entries } from "./Entries";
import { Notice } from "./states";

type FieldError = Schemas["FieldError"];

const FieldErrors = createContext<FieldError[]>([]);

/** An error in `retry_schedule[2]` belongs to the field `retry_schedule`, and one in `overrides.api_rate` to `api_rate`. */
const belongsTo = (name: string, { field }: FieldError) => `.${field.replaceAll("[", ".")}.`.includes(`.${name}.`);

export const useFieldError = (name: string) => use(FieldErrors).find((error) => belongsTo(name, error))?.message;

export interface FormProps<Result> {
  submitLabel: string;
  submit: (entries: Entries) => Promise<Result>;
  onDone?: (result: Result) => void;
  onCancel?: () => void;
  danger?: boolean;
  children?: ReactNode;
}

/** The inputs keep their own values, so a refusal loses nothing that was typed. */
export function Form<Result>({ submitLabel, submit, onDone, onCancel, danger, children }: FormProps<Result>) {
  const [fieldErrors, setFieldErrors] = useState<FieldError[]>([]);
  const { mutate, isPending, error } = useMutation({
    mutationFn: (form: HTMLFormElement) => submit(new Entries(new FormData(form))),
    onSuccess: onDone && ((result) => onDone(result)),
    onSettled: (_result, error, form) => setFieldErrors(pointAtMistake(form, error)),
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(event.currentTarget);
      }}
    >
      <FieldErrors value={fieldErrors}>{children}</FieldErrors>
      {error && fieldErrors.length === 0 && <Notice tone="bad">{explain(error)}</Notice>}
      <div className="form-actions">
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button className={danger ? "danger" : "primary"} aria-busy={isPending}>
          {submitLabel}
        </button>
      </div>
    </form>
  );
}

/** Focuses the first field that the API refused. Gives no errors if the form has no such field to show them at. */
function pointAtMistake(form: HTMLFormElement, error: unknown) {
  const errors = (error instanceof ApiError && error.problem.errors) || [];
  const inputs = [...form.querySelectorAll<HTMLInputElement>(".field [name]")];
  const input = inputs.find(({ name }) => errors.some((error) => belongsTo(name, error)));
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
  return input ? errors : [];
}
