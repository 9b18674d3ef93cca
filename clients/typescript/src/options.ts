/** An option that is `undefined` keeps its default, which a plain spread would overwrite. */
export function withDefaults<Options extends object>(defaults: Options, given: Partial<Options>): Options {
  return { ...defaults, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}
