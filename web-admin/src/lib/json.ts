declare global {
  interface JSON {
    rawJSON?: (source: string) => unknown;
  }
}

/** An integer that a double would round, such as a 64-bit id, keeps its digits through `JSON.stringify`. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, { source }: { source?: string } = {}) =>
    source && Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON?.(source) : value,
  );
}
