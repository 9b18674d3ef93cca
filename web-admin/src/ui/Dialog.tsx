import * as Modal from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { createContext, type ReactNode, use, useRef, useState } from "react";
import { Form, type FormProps } from "./Form";
import { toast } from "./Toast";

const CloseDialog = createContext<(() => void) | undefined>(undefined);
const IsLaterStep = createContext(false);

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

/** Each form must say what came of it, in one of these ways. */
type Outcome<Result> =
  | {
      /** What takes the form's place once it has been accepted. With nothing to show, the dialog closes. */
      next: (result: Result) => ReactNode;
      done?: string;
    }
  | {
      next?: undefined;
      /** Said as the dialog closes. */
      done: string;
    };

type StepProps<Result> = Omit<FormProps<Result>, "onCancel" | "takesFocus"> & Outcome<Result>;

/** A form inside a dialog. */
export function Step<Result>({ next, done, onDone, ...form }: StepProps<Result>) {
  const close = use(CloseDialog);
  const isLaterStep = use(IsLaterStep);
  const [following, setFollowing] = useState<ReactNode>();
  function advance(result: Result) {
    const step = next?.(result);
    if (step) setFollowing(step);
    else {
      close?.();
      if (done) toast(done);
    }
    onDone?.(result);
  }
  if (following) return <IsLaterStep value>{following}</IsLaterStep>;
  return <Form {...form} takesFocus={isLaterStep} onDone={advance} onCancel={close} />;
}

export function FormDialog<Result>({ opener, look, title, ...step }: DialogProps & StepProps<Result>) {
  return (
    <Dialog {...{ opener, look, title }}>
      <Step {...step} />
    </Dialog>
  );
}

interface ConfirmProps extends Omit<DialogProps, "look"> {
  submit: () => Promise<unknown>;
  done: string;
  /** Whether it destroys nothing. */
  isSafe?: boolean;
}

/** Asks before it acts. The children say what will follow. */
export function Confirm({ isSafe, children, ...props }: ConfirmProps) {
  return (
    <FormDialog look={isSafe ? undefined : "destructive"} danger={!isSafe} submitLabel={props.opener} {...props}>
      <p>{children}</p>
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
