import type { IncomingMessage } from "node:http";

import { Refusal } from "./refusal.js";

/** The most that the relay takes by default. */
const MAX_BODY_BYTES = 25 * 2 ** 20;

/** Node's request, on which Express's middleware may have left a body. */
export type NodeRequest = IncomingMessage & { body?: unknown };

export async function readNodeBody(request: NodeRequest): Promise<Uint8Array> {
  if (request.body instanceof Uint8Array) return request.body;
  if (request.readableDidRead) throw new Refusal("body_already_parsed");
  // The socket has to outlive a body that is too large, or nobody would get the reply.
  return readAll(request.iterator({ destroyOnReturn: false }));
}

export async function readFetchBody(request: Request): Promise<Uint8Array> {
  if (request.bodyUsed) throw new Refusal("body_already_parsed");
  return readAll(request.body ?? []);
}

async function readAll(stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const chunk of stream) {
      length += chunk.length;
      if (length > MAX_BODY_BYTES) break;
      chunks.push(chunk);
    }
  } catch {
    throw new Refusal("body_incomplete");
  }
  if (length > MAX_BODY_BYTES) throw new Refusal("body_too_large");
  return Buffer.concat(chunks);
}
