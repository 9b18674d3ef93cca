// Builds a script's arguments, calls it, and turns what it returns into text for the parent.

(/** @type {(realm: Realm) => Runner} */ function prepareRunner(realm) {
  const CHANGEABLE = ["body", "headers", "method", "path", "query"];

  class BadResult extends Error {}

  /** @type {(value: unknown) => value is Record<string, unknown>} */
  function isRecord(value) {
    return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  }

  /** @type {(value: unknown, what: string) => string} */
  function asText(value, what) {
    if (["string", "number", "bigint", "boolean"].includes(typeof value)) return String(value);
    throw new BadResult(`${what} must be a string, and is ${value === null ? "null" : typeof value}`);
  }

  /** @param {unknown} query */
  function queryText(query) {
    if (!isRecord(query)) return asText(query, "`query`").replace(/^\?/, "");
    const pairs = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
    return pairs.map((pair) => pair.map((it) => encodeURIComponent(asText(it, "a value in `query`"))).join("=")).join("&");
  }

  // A header that is returned as it arrived is no change, so that `{...event.headers}` does not undo a new content type.
  /** @type {(headers: unknown, arrived: Record<string, string>) => [string, string | null][]} */
  function headerChanges(headers, arrived) {
    if (!isRecord(headers)) throw new BadResult("`headers` must be an object");
    return Object.entries(headers)
      .filter(([name, value]) => !Object.hasOwn(arrived, name) || value !== arrived[name])
      .map(([name, value]) => [name.toLowerCase(), value === null ? null : asText(value, `the header ${name}`)]);
  }

  /** @type {(result: unknown, event: ScriptEvent, arrived: Arrived) => Returned} */
  function describe(result, event, arrived) {
    if (!isRecord(result)) throw new BadResult("it must return an object such as { body }, or null to skip the event");
    // A script may return the event itself, or a copy, with some parts changed.
    const stray = Object.keys(result).find((key) => !CHANGEABLE.includes(key) && (!(key in arrived) || result[key] !== Reflect.get(arrived, key)));
    if (stray) throw new BadResult(`it returned \`${stray}\`, which is none of ${CHANGEABLE.join(", ")}; a new body goes in \`body\``);

    const { body, headers, method, path, query } = result;
    // Otherwise a mistyped field would send the whole event, which may be just what the script is there to prevent.
    if (body === undefined && Object.hasOwn(result, "body")) throw new BadResult("`body` is undefined");
    if (ArrayBuffer.isView(body) || body instanceof ArrayBuffer || typeof body === "function" || typeof body === "symbol") {
      throw new BadResult("`body` must be a string, or a value that JSON can hold");
    }
    const isUnchanged = body === undefined || (body === null && result.id === arrived.id && event.body === null);
    const isJson = !isUnchanged && body !== null && typeof body !== "string";
    const changes = headers === undefined ? [] : headerChanges(headers ?? {}, arrived.headers);
    if (headers === event.headers) {
      for (const name of Object.keys(arrived.headers)) if (!Object.hasOwn(event.headers, name)) changes.push([name, null]);
    }
    if (isJson) changes.unshift(["content-type", "application/json"]);
    const fields = {
      headers: changes,
      method: method === undefined ? undefined : asText(method, "`method`"),
      path: path === undefined ? undefined : asText(path, "`path`"),
      query: query === undefined ? undefined : queryText(query),
    };
    return { fields: JSON.stringify(fields), body: isUnchanged ? undefined : isJson ? JSON.stringify(body) : String(body ?? "") };
  }

  return {
    async run(script, env, head, text, parseBody, keepsLogs) {
      /** @type {Head} */
      const { event: known, now, seed } = JSON.parse(head);
      const arrived = Object.assign(known, { text });
      realm.begin({ now, seed, logs: keepsLogs ? [] : null });
      /** @type {{ value: unknown } | undefined} */
      let parsed;
      const event = {
        ...arrived,
        headers: { ...arrived.headers },
        // A script that reads only the headers does not pay for parsing a large body.
        get body() {
          return (parsed ??= { value: parseBody() }).value;
        },
        set body(value) {
          parsed = { value };
        },
      };
      const transform = script();
      const result = await transform(event, JSON.parse(env));
      try {
        return result === null ? null : describe(result, event, arrived);
      } catch (error) {
        if (error instanceof BadResult) return { fault: error.message };
        throw error;
      }
    },
    finish: realm.end,
  };
});
