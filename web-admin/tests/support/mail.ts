import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { eventually } from "./fixtures";

interface Letter {
  to: string;
  subject: string;
  text: string;
}

export type MailServer = Awaited<ReturnType<typeof startMailServer>>;

/** A real aiosmtpd. It refuses `gone@` for good, and `busy@` for now. */
export async function startMailServer() {
  const home = await mkdtemp(join(tmpdir(), "hookstead-mail-"));
  const [certificate, key] = [`${home}/certificate.pem`, `${home}/key.pem`];
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=mail";
  const extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
  execFileSync("openssl", [...request.split(" "), ...extensions, "-out", certificate, "-keyout", key], {
    stdio: "pipe",
  });

  const child = spawn("../target/python/bin/python", ["tests/support/mail.py", certificate, key], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  await once(child, "spawn");
  const lines = createInterface(child.stdout);
  const [port] = await once(lines, "line");
  const letters: Letter[] = [];
  lines.on("line", (line) => letters.push(JSON.parse(line)));
  const lettersTo = (address: string) => letters.filter(({ to }) => to === address);

  return {
    flags: [`--smtp-url=smtp://127.0.0.1:${port}`, `--ca-cert=${certificate}`],
    lettersTo,
    /** The link in the first letter to an address, once it has come. */
    async linkFor(address: string) {
      await eventually(() => lettersTo(address)).not.toEqual([]);
      return /http\S+\/link#\S+/.exec(lettersTo(address)[0].text)?.[0] ?? "";
    },
    async stop() {
      child.stdin.end();
      await rm(home, { recursive: true });
    },
  };
}
