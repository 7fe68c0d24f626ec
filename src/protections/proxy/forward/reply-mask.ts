// Keeps the real values out of what a host sends back.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Transform } from "node:stream";
import { SecretMatcher } from "../../../policy/matcher/matcher";
import { spellingsOf } from "../../../policy/matcher/spellings";
import { StreamReplacer } from "../../../policy/matcher/stream-replacer";
import { decodersFor } from "./encodings";
import { endToEnd } from "./headers";
import { Refusal } from "./refusal";
import type { HeldSecret } from "./swap";

/** Shorter than this is no real secret, and replacing it would garble replies. */
const SHORTEST = 8;
const TEXT_TYPE = /^text\/|json|xml|yaml|javascript|urlencoded/i;

interface MaskedReply {
  readonly phrase: string;
  readonly headers: OutgoingHttpHeaders;
  /** What the body must go through, in order. */
  readonly streams: readonly Transform[];
}

function replacing(matcher: SecretMatcher<string>): Transform {
  const replacer = new StreamReplacer(matcher, String);
  return new Transform({
    transform: (chunk: Buffer, _encoding, done) => done(null, replacer.push(chunk)),
    flush: (done) => done(null, replacer.end()),
  });
}

export class ReplyMask {
  /** Finds every spelling, escaped ones too, and gives the placeholder. */
  readonly #inText: SecretMatcher<string>;
  /** Several times as fast, and gives as many asterisks, so that a download keeps its length. */
  readonly #inBinary: SecretMatcher<string>;

  constructor(secrets: readonly HeldSecret[]) {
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

  apply(reply: IncomingMessage, hasBody: boolean): MaskedReply {
    const decoders = hasBody ? decodersFor(reply.headers) : [];
    if (!decoders) throw new Refusal(502, "the host's reply has an encoding that cannot be searched for the secret");
    const isText = hasBody && TEXT_TYPE.test(reply.headers["content-type"] ?? "text/plain");
    const headers = this.#headersOf(reply);
    if (decoders.length > 0) delete headers["content-encoding"];
    if (decoders.length > 0 || isText) delete headers["content-length"];
    const streams = [...decoders, replacing(isText ? this.#inText : this.#inBinary)];
    return { phrase: this.#masked(reply.statusMessage ?? ""), headers, streams };
  }
}
