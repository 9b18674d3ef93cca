import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";

export const MARKUP = `<img src=x onerror="window.hijacked=true"><script>window.hijacked=true</script>`;

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** Accepts at `/webhooks`. Anywhere else it answers 404, with markup. */
export async function startReceiver() {
  const accepted: string[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const outage = { isOn: false };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (outage.isOn) return response.writeHead(503).end("Back soon");
    if (request.url !== "/webhooks") return response.writeHead(404, { "content-type": "text/html" }).end(MARKUP);
    accepted.push(body);
    headers.push(request.headers);
    response.setHeader("x-request-id", `request-${accepted.length}`).end("ok");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    accepted,
    headers,
    outage,
    stop: () => server.close(),
  };
}

/** Whether a receiver that has this secret would accept a request, as Standard Webhooks specifies. */
export function isSignedWith(secret: string, headers: IncomingHttpHeaders, body: string) {
  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  const signature = createHmac("sha256", key).update(
    `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`,
  );
  return String(headers["webhook-signature"])
    .split(" ")
    .includes(`v1,${signature.digest("base64")}`);
}

/** Gives the status of the answer. */
export async function sendAsStripe(url: string, secret: string, body: string) {
  const time = Math.floor(Date.now() / 1000);
  const signature = createHmac("sha256", secret).update(`${time}.${body}`).digest("hex");
  const headers = { "content-type": "application/json", "stripe-signature": `t=${time},v1=${signature}` };
  return (await fetch(url, { method: "POST", headers, body })).status;
}
