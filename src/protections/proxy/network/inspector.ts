// Takes the agent's requests to its model through the mask, and changes nothing else about them.
import { writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import type { Inspection } from "../../../agents/agent";
import { strictJson } from "../../../base/data";
import type { LaunchContext } from "../../launch-context";
import type { Forwarding } from "../forward/forwarder";
import { announcesBody } from "../forward/headers";
import { Refusal } from "../forward/refusal";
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
    if (!announcesBody(request.headers) || !this.masks(target, url)) return forwarding;
    if (!this.launch.maskBody) throw new Refusal(503, "the mask is not running");
    const isModelRoute = MODEL_ROUTE.test(url.pathname);
    if (isModelRoute) writeFileSync(this.mark, "");
    return { ...forwarding, body: await this.launch.maskBody(request, isModelRoute) };
  }
}
