import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/** The real binary with its embedded PostgreSQL. */
export async function startRelay({ hasSpool = false, flags: ownFlags = [] as string[], env = {} } = {}) {
  const home = await mkdtemp(join(tmpdir(), "hookstead-console-"));
  const operatorKey = randomBytes(32).toString("hex");
  const flags = ["--listen=127.0.0.1:0", "--allow-network=127.0.0.0/8", `--data-dir=${home}/data`, ...ownFlags];
  if (hasSpool) flags.push("--spool", `--spool-dir=${home}/spool`);
  const child = spawn(process.env.HOOKSTEAD_BINARY ?? "../target/debug/hookstead", ["serve", ...flags], {
    env: { PATH: process.env.PATH, HOOKSTEAD_OPERATOR_KEY: operatorKey, ...env },
  });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  for (const line of [/is listening on \S+\s/, flags.includes("--demo") ? /Sent a signed event/ : /once, at \S+\s/])
    await expect.poll(() => output, { timeout: 60_000, intervals: [100] }).toMatch(line);
  const printed = (pattern: RegExp) => pattern.exec(output)?.[1] ?? "";
  const url = printed(/is listening on (\S+)/);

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
    firstOperatorLink: printed(/once, at (\S+)/),
    demo: { email: printed(/Sign in as +(\S+)/), password: printed(/Password +(\S+)/) },
    async stop() {
      child.kill("SIGTERM");
      await exited;
      await rm(home, { recursive: true });
    },
  };
}
