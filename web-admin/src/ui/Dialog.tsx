import { X } from "lucide-react";
import { createContext, type ReactNode, use, useId, useState } from "react";
import { Form, type FormProps } from "./Form";

const CloseDialog = createContext<(() => void) | undefined>(undefined);

interface DialogProps {
  /** What its button says. */
  opener: string;
  look?: "primary" | "destructive";
  title: string;
  children?: ReactNode;
}

const showModal = (dialog: HTMLDialogElement | null) => {
  dialog?.showModal();
  dialog?.querySelector<HTMLElement>("input, select, textarea")?.focus();
};

/** A button and the dialog that it opens. The browser traps the focus, and gives it back on closing. */
export function Dialog({ opener, look, title, children }: DialogProps) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const close = () => document.querySelector<HTMLDialogElement>("dialog[open]")?.close();
  return (
    <>
      <button type="button" className={look} onClick={() => setOpen(true)}>
        {opener}
      </button>
      {isOpen && (
        <dialog ref={showModal} aria-labelledby={id} onClose={() => setOpen(false)}>
          <header>
            <h2 id={id}>{title}</h2>
            <button className="icon" aria-label="Close" onClick={close}>
              <X />
            </button>
          </header>
          <CloseDialog value={close}>{children}</CloseDialog>
        </dialog>
      )}
    </>
  );
}

interface StepProps<Result> extends Omit<FormProps<Result>, "onCancel"> {
  /** What takes the form's place once it has been accepted. With nothing to show, the dialog closes. */
  next?: (result: Result) => ReactNode;
}

/** A form inside a dialog. */
export function Step<Result>({ next, onDone, ...form }: StepProps<Result>) {
  const close = use(CloseDialog);
  const [following, setFollowing] = useState<ReactNode>();
  function advance(result: Result) {
    const step = next?.(result);
    if (step) setFollowing(step);
    else close?.();
    onDone?.(result);
  }
  return following ?? <Form {...form} onDone={advance} onCancel={close} />;
}

export function FormDialog<Result>({ opener, look, title, ...step }: DialogProps & StepProps<Result>) {
  return (
    <Dialog {...{ opener, look, title }}>
      <Step {...step} />
    </Dialog>
  );
}

/** Asks before something is destroyed. The children say what is lost. */
export function Confirm(props: Omit<DialogProps & StepProps<unknown>, "submitLabel">) {
  return (
    <FormDialog look="destructive" danger submitLabel={props.opener} {...props}>
      <p>{props.children}</p>
    </FormDialog>
  );
}

export function Done({ children }: { children: ReactNode }) {
  return (
    <div className="stack">
      {children}
      <div className="form-actions">
        <button autoFocus onClick={use(CloseDialog)}>
          Done
        </button>
      </div>
    </div>
  );
}
