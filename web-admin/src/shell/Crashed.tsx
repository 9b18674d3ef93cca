import { Notice } from "@/ui/states";

/** Mostly a part of the console that could not be fetched, because an upgrade has replaced it. */
export function Crashed() {
  return (
    <Notice tone="bad" action={<button onClick={() => location.reload()}>Reload</button>}>
      This view could not be shown. If Hookstead was upgraded, reloading mends it.
    </Notice>
  );
}
