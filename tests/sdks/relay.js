import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const OPERATOR_KEY = "the-operator-key-of-the-tests-0123456789";
const project = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(project, process.env.CARGO_TARGET_DIR ?? "target", "debug/hookstead");

/** The real binary on its embedded database. */
export async function startRelay() {
  const dataDir = await mkdtemp(join(tmpdir(), "hookstead-"));
  const flags = ["--listen=127.0.0.1:0", "--allow-network=127.0.0.1", "--log-level=warn", "--data-dir", dataDir];
  const env = { ...process.env, HOOKSTEAD_OPERATOR_KEY: OPERATOR_KEY };
  const child = spawn(binary, ["serve", ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface(child.stdout), "line");
  const url = line.slice(line.indexOf("http://"));

  const creator = (key) => async (path, body) => {
    const headers = { authorization: `Bearer ${key}` };
    const response = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  return {
    /** Gives the function that creates things in a new account. */
    newAccount: async () => creator((await creator(OPERATOR_KEY)("/v1/admin/accounts", { name: "Acme" })).api_key),
    async stop() {
      child.kill();
      await once(child, "exit");
      await rm(dataDir, { recursive: true });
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
