// Takes a request's body through the mask, whichever way the request came in.
import type { IncomingMessage } from "node:http";
import { readBody, UnreadableBody } from "../mask/body";
import type { Mask } from "../mask/mask";
import type { Body } from "./forwarder";
import { Refusal } from "./refusal";

/** A body with no secret goes on as it came. `id` is the request's, in the audit log. */
export async function maskedBody(request: IncomingMessage, mask: Mask, id: number): Promise<Body> {
  const encoding = request.headers["content-encoding"];
  try {
    const received = await readBody(request);
    const masked = await mask.apply(received, encoding, id);
    return masked ? { bytes: masked } : { bytes: received, encoding };
  } catch (error) {
    throw error instanceof UnreadableBody ? new Refusal(error.status, error.message) : error;
  }
}
