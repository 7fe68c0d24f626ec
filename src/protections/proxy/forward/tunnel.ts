// Opens a plain connection to a host, for bytes that envgate passes on unread.
import type { RequestOptions } from "node:https";
import { connect, type LookupFunction, type OnReadOpts, type Socket } from "node:net";
import type { Writable } from "node:stream";
import { type Target, withoutBrackets } from "../network/host-pattern";
import { Refusal } from "./refusal";

const READ_BYTES = 128 * 1024;

/** One buffer serves every read, which is faster than a new one each time. So reading waits until it has been sent. */
function writingTo(client: Writable, resume: () => void): OnReadOpts {
  return {
    buffer: Buffer.allocUnsafeSlow(READ_BYTES),
    callback(length, buffer) {
      let isWaiting = false;
      client.write(buffer.subarray(0, length), () => isWaiting && resume());
      isWaiting = client.writableLength > 0;
      return !isWaiting;
    },
  };
}

export function connectDirectly(
  { name, port }: Target,
  client: Writable,
  options: { signal: AbortSignal; lookup: LookupFunction },
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const onread = writingTo(client, () => socket.resume());
    const socket = connect({
      ...options,
      host: withoutBrackets(name),
      port,
      allowHalfOpen: true,
      noDelay: true,
      onread,
    });
    socket.on("connect", () => resolve(socket)).on("error", reject);
  });
}

export function connectThrough(proxy: URL, { name, port }: Target, more: RequestOptions): Promise<Socket> {
  const client = process.getBuiltinModule(proxy.protocol === "https:" ? "node:https" : "node:http");
  const path = `${name}:${port}`;
  const signIn = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: path, ...(proxy.username && { "proxy-authorization": `Basic ${signIn}` }) };
  const servername = /[a-z]$/i.test(proxy.hostname) ? proxy.hostname : "";
  const options = { ...more, method: "CONNECT", path, headers, servername, agent: false };
  return new Promise((resolve, reject) => {
    const request = client.request(proxy.origin, options).on("error", reject);
    request.end().on("connect", ({ statusCode }, socket, head) => {
      socket.on("error", reject).unshift(head);
      if (statusCode === 200) return resolve(socket);
      socket.destroy();
      reject(new Refusal(502, `your own proxy answered ${statusCode} for ${name}`));
    });
  });
}
