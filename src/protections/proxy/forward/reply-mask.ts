// Keeps the real values out of what a host sends back.

import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import { type Readable, Transform } from "node:stream";
import { replaceMatches, SecretMatcher } from "../../../policy/matcher/matcher";
import { spellingsOf } from "../../../policy/matcher/spellings";
import { StreamReplacer } from "../../../policy/matcher/stream-replacer";
import { searchCompressed } from "./compressed";
import { decodersFor } from "./encodings";
import { endToEnd } from "./headers";
import { Refusal } from "./refusal";
import type { HeldSecret } from "./swap";

/** Shorter than this is no real secret, and replacing it would garble replies. */
const SHORTEST = 8;
const TEXT_TYPE = /^text\/|json|xml|yaml|javascript|urlencoded/i;

const JSON_TYPE = /^application\/(vnd\.github(\.v3)?\+)?json/i;
/** With its value. */
const LONGEST_MEMBER = 2048;

interface MaskedReply {
  readonly headers: OutgoingHttpHeaders;
  /** The body, and what it must go through, in order. */
  readonly streams: readonly Readable[];
}

function withoutMembers(names: readonly string[]): Transform {
  const member = new RegExp(`("(?:${names.join("|")})"\\s*:\\s*")[^"]+(?=")`, "g");
  let held = "";
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const text = (held + chunk.toString("latin1")).replace(member, "$1");
      held = text.slice(-LONGEST_MEMBER);
      done(null, Buffer.from(text.slice(0, -LONGEST_MEMBER), "latin1"));
    },
    flush: (done) => done(null, Buffer.from(held, "latin1")),
  });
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

  masked = (text: string): string => this.#inText.replace(text, String);

  headersOf(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
    const kept = Object.entries(endToEnd(headers)).filter(([name]) => this.masked(name) === name);
    return Object.fromEntries(kept.map(([name, value = ""]) => [name, [value].flat().map(String).map(this.masked)]));
  }

  /** For frames that carry their own length. Nothing is held back, since the client may be waiting for a frame's end. */
  inMessages(): Transform {
    const transform: Transform["_transform"] = (chunk: Buffer, _encoding, done) =>
      done(null, replaceMatches(chunk, this.#inBinary.find(chunk), String));
    return new Transform({ transform });
  }

  /** A stored file's checksum is of its compressed bytes. Undefined where the compression is only for the way. */
  async #searchedDownload(body: Readable, received: IncomingHttpHeaders) {
    const [decoder, ...more] = decodersFor(received) ?? [];
    const isFile = received["content-encoding"] && !TEXT_TYPE.test(received["content-type"] ?? "");
    if (!decoder || more.length > 0 || !isFile) return undefined;
    let isFound = false;
    const replacer = new StreamReplacer(received["content-type"] ? this.#inBinary : this.#inText, () => {
      isFound = true;
      return "";
    });
    return searchCompressed(body, decoder, (piece) => replacer.push(piece) && (isFound || replacer.holdsMatch()));
  }

  async apply(
    body: Readable,
    received: IncomingHttpHeaders,
    { hasBody, hiddenMembers = [] }: { hasBody: boolean; hiddenMembers?: readonly string[] | undefined },
  ): Promise<MaskedReply> {
    const headers = this.headersOf(received);
    if (!hasBody) return { headers, streams: [body] };
    const type = received["content-type"];
    if (type?.startsWith("application/grpc")) return { headers, streams: [body, this.inMessages()] };
    const hides = hiddenMembers.length > 0 && (!type || JSON_TYPE.test(type));
    const download = hides ? undefined : await this.#searchedDownload(body, received);
    if (download?.hasSecret === false) return { headers, streams: [download.bytes, replacing(this.#inBinary)] };
    const decoders = decodersFor(received);
    if (!decoders) throw new Refusal(502, "the host's reply has an encoding that cannot be searched for the secret");
    const isText = TEXT_TYPE.test(type ?? "text/plain");
    if (decoders.length > 0) delete headers["content-encoding"];
    if (decoders.length > 0 || isText) delete headers["content-length"];
    const masking = [
      replacing(isText ? this.#inText : this.#inBinary),
      ...(hides ? [withoutMembers(hiddenMembers)] : []),
    ];
    return { headers, streams: [download?.bytes ?? body, ...decoders, ...masking] };
  }
}
