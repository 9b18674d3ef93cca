import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";

export type Relay = Awaited<ReturnType<typeof startRelay>>;

const BINARY = process.env.HOOKSTEAD_BINARY ?? "../target/debug/hookstead";

const LISTENING = /is listening on (\S+)\s/;
const OPERATOR_LINK = /once, at (\S+)\s/;

async function serve(flags: string[], env: NodeJS.ProcessEnv, isReady: RegExp) {
  const child = spawn(BINARY, ["serve", ...flags], { env });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  for (const line of [LISTENING, isReady])
    await expect.poll(() => output, { timeout: 60_000, intervals: [100] }).toMatch(line);
  return {
    printed: (pattern: RegExp) => pattern.exec(output)?.[1] ?? "",
    async stop() {
      child.kill("SIGTERM");
      await exited;
    },
  };
}

/** The real binary with its embedded PostgreSQL. */
export async function startRelay({ hasSpool = false, flags: ownFlags = [] as string[], env: ownEnv = {} } = {}) {
  const home = await mkdtemp(join(tmpdir(), "hookstead-console-"));
  const operatorKey = randomBytes(32).toString("hex");
  const env = { PATH: process.env.PATH, HOOKSTEAD_OPERATOR_KEY: operatorKey, ...ownEnv };
  const flags = ["--allow-network=127.0.0.0/8", ...ownFlags];
  if (hasSpool) flags.push("--spool", `--spool-dir=${home}/spool`);
  const data = `--data-dir=${home}/data`;
  const isReady = flags.includes("--demo") ? /Sent a signed event/ : OPERATOR_LINK;
  let node = await serve([...flags, data, "--listen=127.0.0.1:0"], env, isReady);
  const { printed } = node;
  const url = printed(LISTENING);
  const run = (...words: string[]) => promisify(execFile)(BINARY, words, { env });

  async function asOperator(method: string, path: string, body?: object, account?: string) {
    const headers = { authorization: `Bearer ${operatorKey}`, ...(account && { "hookstead-account": account }) };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, text).toBe(true);
    return JSON.parse(text || "null");
  }

  return {
    url,
    home,
    asOperator,
    firstOperatorLink: printed(OPERATOR_LINK),
    demo: { email: printed(/Sign in as +(\S+)/), password: printed(/Password +(\S+)/) },
    backUp: () => run("backup", `${home}/backup`, data),
    /** Goes back to the backup, at the same address. */
    async restore() {
      const restored = `--data-dir=${home}/restored`;
      await Promise.all([
        node.stop(),
        run("restore", `${home}/backup`, restored, `--master-key-file=${home}/data/master.key`),
      ]);
      node = await serve([...flags, restored, `--listen=${new URL(url).host}`], env, LISTENING);
    },
    async stop() {
      await node.stop();
      await rm(home, { recursive: true });
    },
  };
}
