import { useSyncExternalStore } from "react";

/** A value that lives outside React. */
export interface Store<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

export function createStore<T>(value: T): Store<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** One of a few fixed words, kept in local storage and shared by all tabs. The first is the default. */
export function rememberedChoice<const T extends string>(key: string, choices: readonly [T, ...T[]]): Store<T> {
  const read = () => choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0];
  const store = createStore(read());
  store.subscribe(() => localStorage.setItem(key, store.get()));
  addEventListener("storage", () => store.set(read()));
  return store;
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}
