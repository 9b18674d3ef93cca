const CONTEXT = 60;

export interface Search {
  texts: string[];
  matchesPartsOfWords: boolean;
}

/** Formatted JSON has spaces that the body may lack. */
const patternOf = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s*");

/** The first match, with what stands around it. */
export function excerpt(content: string, { texts, matchesPartsOfWords }: Search) {
  const any = texts.map(patternOf).join("|");
  const word = "[\\p{L}\\p{N}]";
  // A match is inside a word only where it has a letter on both sides of one of its ends.
  const edge = matchesPartsOfWords ? "" : `(?:(?<!${word})|(?!${word}))`;
  const match = new RegExp(`${edge}(?:${any})${edge}`, "iu").exec(content);
  if (!match) return undefined;
  const [start, end] = [match.index, match.index + match[0].length];
  return {
    before: (start > CONTEXT ? "…" : "") + content.slice(Math.max(0, start - CONTEXT), start),
    match: match[0],
    after: content.slice(end, end + CONTEXT) + (end + CONTEXT < content.length ? "…" : ""),
  };
}
