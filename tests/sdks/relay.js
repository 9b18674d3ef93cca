import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const OPERATOR_KEY = "the-operator-key-of-the-tests-0123456789";
const project = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(project, process.env.CARGO_TARGET_DIR ?? "target", "debug/hookstead");

/** libfaketime adds what the file says to a program's time of day. Its timers keep their pace. */
const clockFrom = (file) => ({
  LD_PRELOAD: execFileSync("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim(),
  FAKETIME_TIMESTAMP_FILE: file,
  FAKETIME_NO_CACHE: "1",
  FAKETIME_DONT_FAKE_MONOTONIC: "1",
});

/** The real binary on its embedded database. */
export async function startRelay() {
  const scratch = await mkdtemp(join(tmpdir(), "hookstead-clock-"));
  const [dataDir, clock] = [await mkdtemp(join(tmpdir(), "hookstead-")), join(scratch, "clock")];
  async function setClockAhead(hours) {
    await writeFile(`${clock}.new`, `+${hours}h\n`);
    await rename(`${clock}.new`, clock);
  }
  await setClockAhead(0);
  const flags = ["--listen=127.0.0.1:0", "--allow-network=127.0.0.1", "--log-level=warn", "--data-dir", dataDir];
  const env = { ...process.env, ...clockFrom(clock), HOOKSTEAD_OPERATOR_KEY: OPERATOR_KEY };
  const child = spawn(binary, ["serve", ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface(child.stdout), "line");
  const url = line.slice(line.indexOf("http://"));

  const caller = (key) => async (path, body) => {
    const headers = { authorization: `Bearer ${key}` };
    const response = await fetch(url + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  return {
    setClockAhead,
    /** Gives the function that calls the API for a new account: a POST, or with no body a GET. */
    newAccount: async () => caller((await caller(OPERATOR_KEY)("/v1/admin/accounts", { name: "Acme" })).api_key),
    async stop() {
      child.kill();
      await once(child, "exit");
      for (const folder of [dataDir, scratch]) await rm(folder, { recursive: true });
    },
  };
}

/** An app that gives these answers in turn. `requests` resolves once it has given them all. */
export async function startApp(test, statuses) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ headers: request.headers, body: (await buffer(request)).toString() });
    response.writeHead(statuses[seen.length - 1] ?? 500).end();
    if (seen.length === statuses.length) server.emit("answered");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, requests: once(server, "answered").then(() => seen) };
}
