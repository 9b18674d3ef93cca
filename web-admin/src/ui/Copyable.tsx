import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { Done } from "./Dialog";
import { Notice } from "./states";

export function Copyable({ text, name }: { text: string; name: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <span className="copyable">
      <code>{text}</code>
      {isSecureContext && (
        <button
          type="button"
          className="icon"
          aria-label={copied ? "Copied" : `Copy ${name}`}
          onBlur={() => setCopied(false)}
          onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
        >
          {copied ? <Check /> : <Copy />}
        </button>
      )}
    </span>
  );
}

export function ShownOnce({ name, secret }: { name: string; secret: string }) {
  return (
    <div className="stack">
      <Notice tone="warn">Copy this {name} now. It is not shown again.</Notice>
      <div className="well">
        <Copyable name={name} text={secret} />
      </div>
    </div>
  );
}

/** The last step of a dialog that made a secret. */
export const reveal = (name: string, secret: string | null | undefined) =>
  secret && (
    <Done>
      <ShownOnce name={name} secret={secret} />
    </Done>
  );

/** Where the installation sends mail, the link goes only there. */
export const revealLink = ({ url }: { url?: string | null }) =>
  reveal("single-use link", url) || (
    <Done>
      <p>The link is being sent by email.</p>
    </Done>
  );
