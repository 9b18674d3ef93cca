import * as Toasts from "@radix-ui/react-toast";
import { createStore, useStore } from "@/lib/store";

const current = createStore<{ id: number; text: string } | null>(null);
let lastId = 0;

export const toast = (text: string) => current.set({ id: ++lastId, text });

export function Toast() {
  const message = useStore(current);
  return (
    <Toasts.Provider>
      {message && (
        <Toasts.Root key={message.id} className="toast" onOpenChange={() => current.set(null)}>
          <Toasts.Description>{message.text}</Toasts.Description>
        </Toasts.Root>
      )}
      <Toasts.Viewport className="toasts" />
    </Toasts.Provider>
  );
}
