const ALWAYS_FITS = 20;

/** Text that a user chose. In a table, a long one gives way so that the other columns stay in view. */
export function Clipped({ text }: { text: string }) {
  if (text.length <= ALWAYS_FITS) return text;
  return (
    <span className="clip" title={text}>
      <span>{text}</span>
    </span>
  );
}
