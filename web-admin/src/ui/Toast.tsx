import { useEffect } from "react";
import { createStore, useStore } from "@/lib/store";

const SHOWN_MS = 5000;
const current = createStore<{ text: string } | null>(null);

export const toast = (text: string) => current.set({ text });

export function Toast() {
  const message = useStore(current);
  useEffect(() => {
    if (!message) return;
    const timer = setTimeout(() => current.set(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);
  return <div aria-live="polite">{message && <p className="toast">{message.text}</p>}</div>;
}
