import { useState } from "react";
import { Checkbox, labelled, type Option } from "./fields";
import { useFieldError } from "./Form";

const MOST_WITHOUT_SEARCH = 12;

interface Props {
  name: string;
  label: string;
  options: readonly Option[];
  initial?: string[] | null;
}

/** For a list where null means all, now and later. Its master box is named `all_<name>`. */
export function AllOrSome({ name, label, options, initial }: Props) {
  const error = useFieldError(name);
  const [search, setSearch] = useState("");
  const chosen = new Set(initial);
  return (
    <fieldset className="field all-or-some">
      <legend>{label}</legend>
      <Checkbox name={`all_${name}`} label="All" defaultChecked={!initial} />
      {options.length > MOST_WITHOUT_SEARCH && (
        <input
          type="search"
          aria-label={`Find ${label.toLowerCase()}`}
          placeholder="Find"
          onChange={(event) => setSearch(event.target.value.trim().toLowerCase())}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <div className="choices">
        {options.map(labelled).map((option) => (
          // Hidden and not left out, so that a search unticks nothing.
          <div key={option.id} hidden={!option.name.toLowerCase().includes(search)}>
            <Checkbox name={name} value={option.id} label={option.name} defaultChecked={chosen.has(option.id)} />
          </div>
        ))}
      </div>
      <small className="error">{error && `${label} ${error}`}</small>
    </fieldset>
  );
}
