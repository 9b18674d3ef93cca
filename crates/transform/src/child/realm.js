// Prepares the objects that all runs share, so that a run can leave nothing in them and sees nothing that varies.

(/** @type {(countGlobals: () => number) => Realm} */ function prepareRealm(countGlobals) {
  const MOST_LOG_LINES = 100;
  const LONGEST_LOG_LINE = 1000;
  const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys } = Reflect;

  /** @type {RunState} */
  let run = { now: 0, seed: [0, 0, 0, 0], logs: null };

  /** @type {(owner: object, name: string, value: unknown) => void} */
  const replace = (owner, name, value) => void defineProperty(owner, name, { value, writable: true, configurable: true });

  function stopTheClock() {
    const RealDate = Date;
    const stopped = {
      /** @param {unknown[]} parts */
      Date: function (...parts) {
        if (!new.target) return new RealDate(run.now).toString();
        return Reflect.construct(RealDate, parts.length > 0 ? parts : [run.now], new.target);
      },
    }.Date;
    Object.assign(stopped, { prototype: RealDate.prototype, now: () => run.now, parse: RealDate.parse, UTC: RealDate.UTC });
    replace(RealDate.prototype, "constructor", stopped);
    replace(globalThis, "Date", stopped);
  }

  // This is the generator known as SFC32.
  function random() {
    const [a, b, c, counter] = run.seed;
    const next = (a + b + counter) | 0;
    run.seed = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + next) | 0, (counter + 1) | 0];
    return (next >>> 0) / 2 ** 32;
  }

  /** @param {unknown} value */
  function shown(value) {
    try {
      return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
    } catch {
      return "[a value that cannot be shown]";
    }
  }

  /** @param {unknown[]} values */
  function log(...values) {
    if (run.logs === null || run.logs.length > MOST_LOG_LINES) return;
    const line = run.logs.length < MOST_LOG_LINES ? values.map(shown).join(" ") : "(further lines are left out)";
    run.logs.push(line.slice(0, LONGEST_LOG_LINE).toWellFormed());
  }

  // Assigning to a property that a frozen prototype has would throw, as in `error.name = "Mine"`, or in
  // `copy[key] = value` when a sender's key is `constructor`. An accessor makes it an own property, as it usually is.
  /** @param {object} prototype */
  function allowOverrides(prototype) {
    for (const name of ownKeys(prototype)) {
      const { value, writable } = getOwnPropertyDescriptor(prototype, name) ?? {};
      if (!writable) continue;
      hidden.push(value);
      defineProperty(prototype, name, {
        get: () => value,
        set(own) {
          Object.defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
        },
      });
    }
  }

  /** @param {unknown[]} roots */
  function freezeAllFrom(roots) {
    const reached = new Set(roots);
    for (const value of reached) {
      if (value === globalThis || (typeof value !== "object" && typeof value !== "function") || value === null) continue;
      reached.add(getPrototypeOf(Object.freeze(value)));
      for (const name of ownKeys(value)) {
        const property = getOwnPropertyDescriptor(value, name);
        reached.add(property?.value).add(property?.get).add(property?.set);
      }
    }
  }

  // No property leads to these objects' prototypes.
  /** @type {unknown[]} */
  const hidden = [
    function* () {},
    async function () {},
    async function* () {},
    [].values(),
    ""[Symbol.iterator](),
    "".matchAll(/./g),
    new Map().values(),
    new Set().values(),
    [].values().take(0),
    Iterator.concat(),
    Iterator.from({ next: () => ({ done: true, value: undefined }) }),
  ];

  // These tell the time, or keep something from one run to the next.
  for (const name of ["performance", "WeakRef", "FinalizationRegistry", "SharedArrayBuffer", "Atomics"]) {
    deleteProperty(globalThis, name);
  }
  deleteProperty(Error, "prepareStackTrace");
  deleteProperty(Error, "stackTraceLimit");

  stopTheClock();
  replace(Math, "random", random);
  replace(globalThis, "console", { log, info: log, warn: log, error: log, debug: log });
  replace(BigInt.prototype, "toJSON", /** @this {bigint} */ function () {
    return JSON.rawJSON(String(this));
  });
  for (const { prototype } of [Object, Error, TypeError, RangeError, SyntaxError]) allowOverrides(prototype);

  const builtIn = new Set(ownKeys(globalThis));
  for (const name of builtIn) {
    defineProperty(globalThis, name, { writable: false, configurable: false });
    hidden.push(Reflect.get(globalThis, name));
  }
  const globalPrototype = getPrototypeOf(globalThis);
  freezeAllFrom([globalPrototype, ...hidden]);

  return {
    begin(state) {
      run = state;
    },
    // The global object is not frozen, so that a script may keep its own things there during a run.
    end() {
      // Listing the names takes several times as long as counting them.
      const isClean = countGlobals() === builtIn.size || ownKeys(globalThis).every((it) => builtIn.has(it) || deleteProperty(globalThis, it));
      const logs = run.logs ?? [];
      run.logs = null;
      return isClean && isExtensible(globalThis) && getPrototypeOf(globalThis) === globalPrototype ? logs : null;
    },
  };
});
