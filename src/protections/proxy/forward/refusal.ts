// envgate's own answers. Some clients print only the reason phrase and others only the body, so both have the text.
import type { ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { errorCode, UserError } from "../../../base/errors";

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
export function refuseRequest(response: ServerResponse, error: unknown, toJson: RefusalJson | undefined): void {
  if (response.headersSent) return void response.destroy();
  const { status, phrase, headers, body } = answerFor(error, toJson);
  response.writeHead(status, phrase, headers).end(body);
}

export function refuseTunnel(socket: Duplex, error: unknown): void {
  const { status, phrase, headers, body } = answerFor(error);
  const lines = Object.entries({ ...headers, connection: "close" }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.resume().end(`HTTP/1.1 ${status} ${phrase}\r\n${lines.join("")}\r\n${body}`, () => socket.destroy());
}
