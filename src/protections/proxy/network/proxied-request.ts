// Lets a secret's rules read a request's body, and put questions to its host, before the request is passed on.
import type { Readable } from "node:stream";
import { strictJson } from "../../../base/data";
import type { ProxiedRequest, Question } from "../../bound-secret";
import type { Body, Incoming } from "../forward/forwarder";

/** Reads to the end, or until `isEnough`, and then puts it all back. Undefined past `limit`, or if the stream is cut off. */
export function readStart(stream: Readable, isEnough: (bytes: Buffer) => boolean, limit: number) {
  return new Promise<{ bytes: Buffer; hasEnded: boolean } | undefined>((resolve) => {
    let bytes = Buffer.alloc(0);
    function stop(result: Parameters<typeof resolve>[0]): void {
      stream.pause().off("data", onData).off("end", onEnd).off("close", onClose);
      resolve(result);
    }
    const onEnd = (): void => stop({ bytes, hasEnded: true });
    const onClose = (): void => stop(undefined);
    function onData(chunk: Buffer): void {
      bytes = Buffer.concat([bytes, chunk]);
      if (isEnough(bytes)) {
        stop({ bytes, hasEnded: false });
        // At once, or a stream whose last bytes these are would end without them.
        stream.unshift(bytes);
      } else if (bytes.length > limit) stop(undefined);
    }
    if (stream.destroyed) return resolve(undefined);
    stream.on("data", onData).on("end", onEnd).on("close", onClose).resume();
  });
}

export class RequestToJudge implements ProxiedRequest {
  readonly method: string;
  /** To be sent as JSON in place of the request's own, once that has been parsed. */
  parsedBody: Body | undefined;
  #json: Promise<unknown> | undefined;

  constructor(
    private readonly incoming: Incoming,
    readonly url: URL,
    readonly ask: (question: Question) => Promise<string | undefined>,
  ) {
    this.method = incoming.method ?? "GET";
  }

  async #read(isEnough: (bytes: Buffer) => boolean, limit: number) {
    return this.incoming.headers["content-encoding"] ? undefined : readStart(this.incoming, isEnough, limit);
  }

  json(limit: number): Promise<unknown> {
    this.#json ??= this.#read(() => false, limit).then((read) => {
      const value = read && strictJson(read.bytes.toString() || "{}");
      // Parsers differ on a member that comes twice, so the host gets one that has each once.
      if (value !== undefined) this.parsedBody = { bytes: Buffer.from(JSON.stringify(value)) };
      return value;
    });
    return this.#json;
  }

  async start(isEnough: (bytes: Buffer) => boolean, limit: number): Promise<Buffer | undefined> {
    const read = await this.#read(isEnough, limit);
    return read?.hasEnded ? undefined : read?.bytes;
  }
}
