import { Notice } from "@/ui/states";

/** Without it, a fault in drawing a view would leave a blank page. */
export function Crashed() {
  return (
    <Notice tone="bad" action={<button onClick={() => location.reload()}>Reload</button>}>
      This view could not be shown. If Hookstead was upgraded, reloading may mend it.
    </Notice>
  );
}
