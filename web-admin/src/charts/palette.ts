import { useSyncExternalStore } from "react";
import { theme } from "@/lib/preferences";
import { useStore } from "@/lib/store";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function onSchemeChange(listener: () => void) {
  prefersDark.addEventListener("change", listener);
  return () => prefersDark.removeEventListener("change", listener);
}

const probe = document.body.appendChild(document.createElement("i"));
probe.hidden = true;

function resolve(color: string) {
  probe.style.color = color;
  return getComputedStyle(probe).color;
}

/** A canvas cannot read the style sheet's variables. This resolves them, and draws again when the theme changes. */
export function usePalette() {
  useStore(theme);
  useSyncExternalStore(onSchemeChange, () => prefersDark.matches);
  return resolve;
}
