import { Eye, EyeOff } from "lucide-react";
import { type ComponentProps, useState } from "react";

/** An input for a password or a credential, which can be shown to check what was typed. */
export function Concealed({ what, ...input }: { what: string } & ComponentProps<"input">) {
  const [isShown, setShown] = useState(false);
  return (
    <div className="concealed">
      <input type={isShown ? "text" : "password"} autoComplete="new-password" spellCheck={false} {...input} />
      <button
        type="button"
        className="icon"
        aria-label={`Show ${what}`}
        aria-pressed={isShown}
        onClick={() => setShown(!isShown)}
      >
        {isShown ? <EyeOff /> : <Eye />}
      </button>
    </div>
  );
}
