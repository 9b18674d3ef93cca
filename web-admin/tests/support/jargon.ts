import { readFileSync } from "node:fs";
import type { BrowserContext } from "@playwright/test";

const api = readFileSync(new URL("../../../openapi/hookstead.json", import.meta.url), "utf8");

/** Each snake_case name of a field, a parameter or a choice in the API. */
const API_NAMES = new Set(api.match(/(?<=")[a-z\d]+(_[a-z\d]+)+(?=")/g));

const RAW_ID = /^[a-z]+_[\da-f]{32}$/;

/** What the text holds that only a caller of the API would understand. */
function jargonIn(text: string) {
  const words = text.match(/\w+/g) ?? [];
  return /\/v1\/|`/.exec(text)?.[0] ?? words.find((word) => API_NAMES.has(word) || RAW_ID.test(word));
}

/** Runs in the page. Data that is set as code is left alone, unless it is part of a message. */
function reportShownText(origin: string) {
  if (location.origin !== origin) return;
  function report(node: Node) {
    const parent = node.parentElement;
    if (!(node instanceof Text)) return node.childNodes.forEach(report);
    const isData = parent?.closest("code, pre, textarea, .verbatim") && !parent.closest(".notice, .toast, .error");
    if (!isData && /[_`]|\/v1\//.test(node.data)) Reflect.get(window, "reportShown")(node.data);
  }
  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) (type === "childList" ? addedNodes : [target]).forEach(report);
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

/** Adds to `found` each text with a route, a backtick, a field's name or an id, however briefly a page shows it. */
export async function watchForJargon(context: BrowserContext, origin: string, found: string[]) {
  await context.exposeFunction("reportShown", (text: string) => {
    const jargon = jargonIn(text);
    if (jargon) found.push(`${jargon} in: ${text}`);
  });
  await context.addInitScript(reportShownText, origin);
}
