/** `console` unless you give another. No line holds a body or a secret. */
export interface Logger {
  warn(message: string): void;
  error(message: string, cause?: unknown): void;
}
