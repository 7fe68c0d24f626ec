// envgate's own answers. Some clients print only the reason phrase and others only the body, so both have the text.

import type { ServerResponse } from "node:http";
import type { Http2ServerResponse } from "node:http2";
import type { Duplex } from "node:stream";
import { errorCode, UserError } from "../../../base/errors";

export const PUSH_RESULT = "application/x-git-receive-pack-result";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** An unknown error's own message could quote a header, so only its code is given. */
export function asRefusal(error: unknown, action = "forward the request"): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof UserError) return new Refusal(503, error.message);
  return new Refusal(502, `cannot ${action} (${errorCode(error)})`);
}

/** Gives the JSON in which a client can show a refusal. */
export type RefusalJson = (message: string, status: number) => object;

function answerFor(error: unknown, toJson?: RefusalJson) {
  const { status, message } = asRefusal(error);
  const text = `envgate: ${message}`;
  const body = `${toJson ? JSON.stringify(toJson(text, status)) : text}\n`;
  const headers = {
    "content-type": toJson ? "application/json" : "text/plain",
    "content-length": String(Buffer.byteLength(body)),
    ...(status === 407 && { "proxy-authenticate": 'Basic realm="envgate"' }),
  };
  return { status, phrase: text.replace(/[^ -~]/g, "?"), headers, body };
}

/** Without `toJson`, the body is plain text. */
export function refuseRequest(
  response: ServerResponse | Http2ServerResponse,
  error: unknown,
  toJson: RefusalJson | undefined,
): void {
  if (response.headersSent) return void response.destroy();
  const { status, phrase, headers, body } = answerFor(error, toJson);
  // HTTP/2 has no reason phrase.
  if ("stream" in response) response.writeHead(status, headers).end(body);
  else response.writeHead(status, phrase, headers).end(body);
  // What the client is still sending must be read, or it may never look at the answer.
  response.req.resume();
}

/** git shows no body of a failed push, so it is told in its own protocol: the third side band is a fatal error. */
export function refusePush(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const line = Buffer.from(`\x03${answerFor(error).body}`);
  const length = (line.length + 4).toString(16).padStart(4, "0");
  response.writeHead(200, { "content-type": PUSH_RESULT }).end(Buffer.concat([Buffer.from(length), line]));
  response.req.resume();
}

export function refuseTunnel(socket: Duplex, error: unknown): void {
  const { status, phrase, headers, body } = answerFor(error);
  const lines = Object.entries({ ...headers, connection: "close" }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.resume().end(`HTTP/1.1 ${status} ${phrase}\r\n${lines.join("")}\r\n${body}`, () => socket.destroy());
}
