import * as Modal from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { createContext, type ReactNode, use, useRef, useState } from "react";
import { Form, type FormProps } from "./Form";

const CloseDialog = createContext<(() => void) | undefined>(undefined);

interface DialogProps {
  /** What its button says. */
  opener: string;
  look?: "primary" | "destructive" | "link";
  title: string;
  children?: ReactNode;
}

/** A button and the dialog that it opens. */
export function Dialog({ opener, look, title, children }: DialogProps) {
  const [isOpen, setOpen] = useState(false);
  const content = useRef<HTMLDivElement>(null);
  function focusFirstField(event: Event) {
    const field = content.current?.querySelector<HTMLElement>("input, select, textarea");
    if (field) event.preventDefault();
    field?.focus();
  }
  return (
    <Modal.Root open={isOpen} onOpenChange={setOpen}>
      <Modal.Trigger className={look}>{opener}</Modal.Trigger>
      <Modal.Portal>
        {/* `Modal.Overlay` would add a style element, which the Content-Security-Policy forbids. */}
        <div className="backdrop">
          <Modal.Content
            ref={content}
            className="dialog"
            aria-describedby={undefined}
            onOpenAutoFocus={focusFirstField}
            // A stray click must not discard what was typed, or a secret that is shown once.
            onInteractOutside={(event) => event.preventDefault()}
          >
            <header>
              <Modal.Title>{title}</Modal.Title>
              <Modal.Close className="icon" aria-label="Close">
                <X />
              </Modal.Close>
            </header>
            <CloseDialog value={() => setOpen(false)}>{children}</CloseDialog>
          </Modal.Content>
        </div>
      </Modal.Portal>
    </Modal.Root>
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
