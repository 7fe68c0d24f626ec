// Takes a request's body through the mask, whichever way the request came in.
import type { IncomingMessage } from "node:http";
import { parseJson } from "../../../base/data";
import { decodeBody, readBody, UnreadableBody } from "../mask/body";
import type { Mask } from "../mask/mask";
import type { Body } from "./forwarder";
import { Refusal } from "./refusal";

/** Takes any other body through the mask as an attachment. A text is masked, and a file with a secret is refused. */
async function maskedUpload(bytes: Buffer, mask: Mask, id: number): Promise<Buffer | undefined> {
  const start = "data:;base64,";
  const masked = await mask.apply(
    Buffer.from(JSON.stringify({ data: start + bytes.toString("base64") })),
    undefined,
    id,
  );
  if (!masked) return undefined;
  const data = String(parseJson(masked.toString()).data);
  if (data.startsWith(start)) return Buffer.from(data.slice(start.length), "base64");
  throw new UnreadableBody(400, "it uploads a file that holds a secret");
}

/** A body with no secret goes on as it came. `id` is the request's, in the audit log. */
export async function maskedBody(request: IncomingMessage, mask: Mask, id: number, isModelRoute = true): Promise<Body> {
  const isJson = isModelRoute || /json$/.test(request.headers["content-type"]?.split(";")[0] ?? "");
  const encoding = request.headers["content-encoding"];
  try {
    const received = await readBody(request);
    const masked = isJson
      ? await mask.apply(received, encoding, id)
      : await maskedUpload(await decodeBody(received, encoding), mask, id);
    return masked ? { bytes: masked } : { bytes: received, encoding };
  } catch (error) {
    throw error instanceof UnreadableBody ? new Refusal(error.status, error.message) : error;
  }
}
