import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { ApiError, explain } from "@/api/error";
import type { Schemas } from "@/api/types";
import { plainly } from "@/api/wording";
import { Entries } from "./Entries";
import { Notice } from "./states";
import { useAction } from "./useAction";

type FieldError = Schemas["FieldError"];

const FieldErrors = createContext<FieldError[]>([]);

/** An error in `retry_schedule[2]` belongs to the field `retry_schedule`, and one in `overrides.api_rate` to `api_rate`. */
const belongsTo = (name: string, { field }: FieldError) => `.${field.replaceAll("[", ".")}.`.includes(`.${name}.`);

export function useFieldError(name: string) {
  const error = use(FieldErrors).find((error) => belongsTo(name, error));
  return error && plainly(error.message);
}

const Edited = createContext<object | undefined>(undefined);

/** What the resource under edit has at a path such as `breaker.after`, as its field shows it. */
export function useEditedValue(path: string) {
  let value: unknown = use(Edited);
  for (const name of path.split(".")) value = value instanceof Object ? Reflect.get(value, name) : undefined;
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "string" || typeof value === "number" ? value : undefined;
}

export interface FormProps<Result> {
  /** The resource that it edits. Each field starts with the value that its name has there. */
  editing?: object;
  submitLabel: string;
  submit: (entries: Entries) => Promise<Result>;
  onDone?: (result: Result) => void;
  onCancel?: () => void;
  danger?: boolean;
  /** Focuses the form as it appears, for when it takes the place of what had the focus. */
  takesFocus?: boolean;
  children?: ReactNode;
}

/** The inputs keep their own values, so a refusal loses nothing that was typed. */
export function Form<Result>(props: FormProps<Result>) {
  const { editing, submitLabel, submit, onDone, onCancel, danger, takesFocus, children } = props;
  const [fieldErrors, setFieldErrors] = useState<FieldError[]>([]);
  const element = useRef<HTMLFormElement>(null);
  const untouched = useRef<FormData>(undefined);
  useEffect(() => {
    untouched.current = new FormData(element.current ?? undefined);
  }, []);
  useEffect(() => {
    if (takesFocus && !element.current?.contains(document.activeElement)) element.current?.focus();
  }, [takesFocus]);
  // A refresh behind the form must not change its fields.
  const [edited] = useState(editing);
  const { start, isPending, error } = useAction({
    mutationFn: (form: HTMLFormElement) => submit(new Entries(new FormData(form), untouched.current)),
    onSuccess: onDone && ((result) => onDone(result)),
    onSettled: (_result, error, form) => setFieldErrors(pointAtMistake(form, error)),
  });
  return (
    <form
      ref={element}
      className="stack"
      tabIndex={-1}
      // The browser cannot point at a field in a closed section.
      onInvalid={({ target }) => target instanceof Element && unfold(target)}
      onSubmit={(event) => {
        event.preventDefault();
        start(event.currentTarget);
      }}
    >
      <Edited value={edited}>
        <FieldErrors value={fieldErrors}>{children}</FieldErrors>
      </Edited>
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

const unfold = (field: Element) => field.closest("details")?.setAttribute("open", "");

/** Focuses the first field that the API refused. Gives no errors if the form has no such field to show them at. */
function pointAtMistake(form: HTMLFormElement, error: unknown) {
  const errors = (error instanceof ApiError && error.problem.errors) || [];
  const inputs = [...form.querySelectorAll<HTMLInputElement>(".field [name]")];
  const input = inputs.find(({ name }) => errors.some((error) => belongsTo(name, error)));
  if (input) unfold(input);
  input?.focus();
  return input ? errors : [];
}
