// Keeps the real values out of what a bound host sends back.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { SecretMatcher } from "../../../policy/matcher/matcher";
import { spellingsOf } from "../../../policy/matcher/spellings";
import type { BoundSecret } from "../../bound-secret";
import { decodersFor } from "../broker/encodings";
import { withPlaceholders } from "../broker/forward";
import { endToEnd } from "../broker/headers";
import { Refusal } from "./refusal";

/** Shorter than this is no real secret, and replacing it would garble replies. */
const SHORTEST = 8;
const TEXT_TYPE = /^text\/|json|xml|yaml|javascript|urlencoded/i;

export class ReplyMask {
  /** Finds every spelling, escaped ones too, and gives the placeholder. */
  readonly #inText: SecretMatcher<string>;
  /** Several times as fast, and gives as many asterisks, so that a download keeps its length. */
  readonly #inBinary: SecretMatcher<string>;

  constructor(secrets: readonly BoundSecret[]) {
    const known = secrets
      .map(({ placeholder, value }) => ({ owner: placeholder, text: value?.reveal().trim() ?? "" }))
      .filter(({ text }) => text.length >= SHORTEST);
    // A value that is sent as a header's name arrives in lower case.
    this.#inText = new SecretMatcher(known.map(({ owner, text }) => ({ owner, texts: [text, text.toLowerCase()] })));
    const forms = known.flatMap(({ text }) => spellingsOf(text).raw);
    const starred = forms.map((form) => ({ owner: "*".repeat(form.length), texts: [form.toString()] }));
    this.#inBinary = new SecretMatcher(starred, "exact");
  }

  #masked = (text: string): string => this.#inText.replace(text, String);

  #headersOf(reply: IncomingMessage): OutgoingHttpHeaders {
    const kept = Object.entries(endToEnd(reply.headers)).filter(([name]) => this.#masked(name) === name);
    return Object.fromEntries(kept.map(([name, value = ""]) => [name, [value].flat().map(this.#masked)]));
  }

  relay(request: IncomingMessage, reply: IncomingMessage, response: ServerResponse, isSignedIn: boolean): void {
    const status = reply.statusCode ?? 502;
    const hasBody = request.method !== "HEAD" && status !== 204 && status !== 304;
    const decoders = hasBody ? decodersFor(reply.headers) : [];
    if (!decoders) {
      reply.destroy();
      throw new Refusal(502, "the host's reply has an encoding that cannot be searched for the secret");
    }
    const isText = hasBody && TEXT_TYPE.test(reply.headers["content-type"] ?? "text/plain");
    const headers = this.#headersOf(reply);
    if (decoders.length > 0) delete headers["content-encoding"];
    if (decoders.length > 0 || isText) delete headers["content-length"];
    // A session that the secret opened would be a credential in the command's hands.
    if (isSignedIn) delete headers["set-cookie"];
    response.writeHead(status, this.#masked(reply.statusMessage ?? ""), headers).flushHeaders();
    // If the host is cut off, so is the client: a clean end would pass half a download for a whole one.
    pipeline([reply, ...decoders, withPlaceholders(isText ? this.#inText : this.#inBinary), response], () => {});
  }
}
