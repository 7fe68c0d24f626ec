// The proxy's own answers. Some clients print only the reason phrase and others only the body, so both have the text.
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { errorCode, UserError } from "../../../base/errors";
import { hostText, isLoopbackName, type Target } from "./host-pattern";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The allowlist's own refusal, which is also listed at exit. */
export class HostRefusal extends Refusal {
  constructor(target: Target, obstacle?: "link-local" | "private") {
    const host = hostText(target);
    const entry = isLoopbackName(target.name) ? `${target.name}:${target.port}` : host;
    const messages = {
      unlisted: `${host} is not allowed; start envgate with --allow-host ${entry}`,
      private: `${host} has a private address, which no wildcard allows; start envgate with --allow-host ${host}`,
      "link-local": `${host} has a link-local address, which no --allow-host allows`,
    };
    super(403, messages[obstacle ?? "unlisted"]);
  }
}

/** git shows only a plain text body. gh shows only a JSON one, though `gh api` accepts any type. */
const readsJson = ({ accept = "", "user-agent": client = "" }: IncomingHttpHeaders): boolean =>
  accept.includes("json") || client.startsWith("GitHub CLI");

function answerFor(
  error: unknown,
  isJson = false,
): { status: number; phrase: string; headers: Record<string, string>; body: string } {
  let refusal = new Refusal(502, `cannot reach the host (${errorCode(error)})`);
  if (error instanceof Refusal) refusal = error;
  if (error instanceof UserError) refusal = new Refusal(503, error.message);
  const { status, message } = refusal;
  const phrase = `envgate: ${message}`.replace(/[^ -~]/g, "?");
  const body = `${isJson ? JSON.stringify({ message: phrase }) : phrase}\n`;
  const headers = {
    "content-type": isJson ? "application/json" : "text/plain",
    "content-length": String(body.length),
    ...(status === 407 && { "proxy-authenticate": 'Basic realm="envgate"' }),
  };
  return { status, phrase, headers, body };
}

export function refuseRequest(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const { status, phrase, headers, body } = answerFor(error, readsJson(response.req.headers));
  response.writeHead(status, phrase, headers).end(body);
}

export function refuseTunnel(socket: Duplex, error: unknown): void {
  const { status, phrase, headers, body } = answerFor(error);
  const lines = Object.entries({ ...headers, connection: "close" }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.resume().end(`HTTP/1.1 ${status} ${phrase}\r\n${lines.join("")}\r\n${body}`, () => socket.destroy());
}
