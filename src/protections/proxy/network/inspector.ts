// Takes the agent's requests to its model through the mask, and changes nothing else about them.
import { writeFileSync } from "node:fs";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Inspection } from "../../../agents/agent";
import { strictJson } from "../../../base/data";
import type { LaunchContext } from "../../launch-context";
import type { Forwarding } from "../forward/forwarder";
import { asRefusal, Refusal, refuseTunnel } from "../forward/refusal";
import { matches, type Target } from "./host-pattern";
import { type InspectedBase, inspectedBases } from "./inspected";

const MODEL_ROUTE = /\/(responses|completions|messages)$|:(stream)?generateContent$/i;
const MOST_DISCOVERY_BYTES = 1024 * 1024;

export class Inspector {
  readonly #bases: Map<string, InspectedBase[]>;

  constructor(
    private readonly inspection: Inspection,
    private readonly mark: string,
    private readonly launch: Pick<LaunchContext, "maskBody">,
  ) {
    this.#bases = new Map(inspection.baseUrls.map((url) => [url, inspectedBases([url])]));
  }

  #basesAt(target: Target): InspectedBase[] {
    return [...this.#bases.values()].flat().filter((base) => matches(base, target));
  }

  opens(target: Target): boolean {
    return this.#basesAt(target).some(({ isSecure }) => isSecure);
  }

  /** The rest of the host is left alone, since a sign-in there must carry its real token. */
  masks(target: Target, { pathname }: URL): boolean {
    return this.#basesAt(target).some(
      ({ path }) => MODEL_ROUTE.test(pathname) || `${pathname}/`.startsWith(`${path}/`),
    );
  }

  #discover = (reply: IncomingMessage): void => {
    let body = Buffer.alloc(0);
    reply.on("data", (chunk: Buffer) => {
      if (body.length < MOST_DISCOVERY_BYTES) body = Buffer.concat([body, chunk]);
    });
    reply.on("end", () => {
      const urls = this.inspection.discovery?.baseUrlsIn(strictJson(body.toString())) ?? [];
      for (const url of urls) this.#bases.set(url, inspectedBases([url]));
    });
  };

  async inspected(request: IncomingMessage, target: Target, forwarding: Forwarding): Promise<Forwarding> {
    const { url, headers } = forwarding;
    if (this.#basesAt(target).length > 0 && this.inspection.discovery?.path.test(url.pathname))
      return { ...forwarding, headers: { ...headers, "accept-encoding": "identity" }, onReply: this.#discover };
    const hasBody = "transfer-encoding" in request.headers || Number(request.headers["content-length"]) > 0;
    if (!hasBody || !this.masks(target, url)) return forwarding;
    if (!this.launch.maskBody) throw new Refusal(503, "the mask is not running");
    const isModelRoute = MODEL_ROUTE.test(url.pathname);
    if (isModelRoute) writeFileSync(this.mark, "");
    return { ...forwarding, body: await this.launch.maskBody(request, isModelRoute) };
  }
}

/** Passes on a WebSocket that does not lead to the model. */
export function relayUpgrade(client: Duplex, outgoing: ClientRequest): void {
  client.on("close", () => outgoing.destroy());
  outgoing.on("error", (error) => refuseTunnel(client, asRefusal(error)));
  outgoing.on("response", ({ statusCode = 502 }) =>
    refuseTunnel(client, new Refusal(statusCode, "the host refused the WebSocket")),
  );
  outgoing.end().on("upgrade", ({ rawHeaders }, upstream, head) => {
    const lines = rawHeaders.map((part, index) => (index % 2 === 0 ? `${part}: ` : `${part}\r\n`));
    client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
    upstream.on("error", () => client.destroy()).unshift(head);
    client.on("close", () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });
}
