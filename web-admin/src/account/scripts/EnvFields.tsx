import { X } from "lucide-react";
import { useId, useRef, useState } from "react";
import { Concealed } from "@/ui/Concealed";
import type { Entries } from "@/ui/Entries";
import { useFieldError } from "@/ui/Form";
import { envToSave, storedVariables, type Variable } from "./env";

interface Props {
  variables: Variable[];
  storedNames: string[];
  onChange: (variables: Variable[]) => void;
  hint: string;
  error?: string;
}

export function EnvFields({ variables, storedNames, onChange, hint, error }: Props) {
  const note = useId();
  const add = useRef<HTMLButtonElement>(null);
  function remove(index: number) {
    onChange(variables.toSpliced(index, 1));
    add.current?.focus();
  }
  return (
    <fieldset className="field">
      <legend className="unseen">Secrets</legend>
      {variables.map(({ name, value }, index) => {
        const called = name || `secret ${index + 1}`;
        return (
          <div key={index} className="variable">
            <input
              name="env_name"
              aria-label={`Name of secret ${index + 1}`}
              placeholder="NAME"
              autoComplete="off"
              spellCheck={false}
              value={name}
              onChange={({ target }) => onChange(variables.with(index, { name: target.value, value }))}
            />
            <Concealed
              what={`the value of ${called}`}
              name="env"
              aria-label={`Value of ${called}`}
              aria-describedby={note}
              aria-invalid={Boolean(error) && !value}
              placeholder={storedNames.includes(name) ? "Stored" : "Value"}
              value={value}
              onChange={({ target }) => onChange(variables.with(index, { name, value: target.value }))}
            />
            <button type="button" className="icon" aria-label={`Remove ${called}`} onClick={() => remove(index)}>
              <X />
            </button>
          </div>
        );
      })}
      <small id={note} className={error && "error"} aria-live="polite">
        {error ? `Secrets ${error}` : hint}
      </small>
      <div className="row">
        <button ref={add} type="button" onClick={() => onChange([...variables, { name: "", value: "" }])}>
          Add a secret
        </button>
      </div>
    </fieldset>
  );
}

/** For a `Form`, which reads it with `readEnv`. */
export function EnvInForm({ storedNames }: { storedNames: string[] }) {
  const [variables, setVariables] = useState(() => storedVariables(storedNames));
  return (
    <EnvFields
      {...{ variables, storedNames }}
      onChange={setVariables}
      error={useFieldError("env")}
      hint="Leave the values empty to keep them. To change one, type all that stay."
    />
  );
}

/** Undefined keeps what is stored. */
export function readEnv(entries: Entries, storedNames: string[]) {
  const values = entries.ticked("env");
  const variables = entries.ticked("env_name").map((name, index) => ({ name, value: values[index] ?? "" }));
  return envToSave(variables, storedNames);
}
