// Keeps the real values out of what a host sends back.

import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import { Readable, Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type Replacement, replaceMatches, SecretMatcher } from "../../../policy/matcher/matcher";
import { spellingsOf } from "../../../policy/matcher/spellings";
import { StreamReplacer } from "../../../policy/matcher/stream-replacer";
import { searchCompressed } from "./compressed";
import { codingsIn, decodersFor } from "./encodings";
import { endToEnd } from "./headers";
import { Refusal } from "./refusal";
import type { HeldSecret } from "./swap";

/** Shorter than this is no real secret, and replacing it would garble replies. */
const SHORTEST = 8;
/** A text of a stated length up to this is read whole, so that it can be sent with its length after masking. */
const LONGEST_HELD_REPLY = 2 ** 16;
const TEXT_TYPE = /^text\/|json|xml|yaml|javascript|urlencoded/i;

const UNSEARCHABLE = "the host's reply has an encoding that cannot be searched for the secret";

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

/** As many as the secret's spelling has bytes, so that a download keeps its length. */
const asterisks: Replacement<string> = (_placeholder, length) => "*".repeat(length);

function replacing(matcher: SecretMatcher<string>, replacement: Replacement<string>): Transform {
  const replacer = new StreamReplacer(matcher, replacement);
  return new Transform({
    transform: (chunk: Buffer, _encoding, done) => done(null, replacer.push(chunk)),
    flush: (done) => done(null, replacer.end()),
  });
}

export class ReplyMask {
  /** Finds every spelling, escaped ones too, and gives the placeholder. */
  readonly #inText: SecretMatcher<string>;
  /** Several times as fast. */
  readonly #inBinary: SecretMatcher<string>;

  constructor(secrets: readonly HeldSecret[]) {
    const known = secrets
      .map(({ placeholder, value }) => ({ owner: placeholder, text: value?.reveal().trim() ?? "" }))
      .filter(({ text }) => text.length >= SHORTEST);
    // A value that is sent as a header's name arrives in lower case.
    this.#inText = new SecretMatcher(known.map(({ owner, text }) => ({ owner, texts: [text, text.toLowerCase()] })));
    const forms = known.map(({ owner, text }) => ({ owner, texts: spellingsOf(text).raw.map(String) }));
    this.#inBinary = new SecretMatcher(forms, "exact");
  }

  masked = (text: string): string => this.#inText.replace(text, String);

  headersOf(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
    const kept = Object.entries(endToEnd(headers)).filter(([name]) => this.masked(name) === name);
    return Object.fromEntries(kept.map(([name, value = ""]) => [name, [value].flat().map(String).map(this.masked)]));
  }

  /** For frames that carry their own length. Nothing is held back, since the client may be waiting for a frame's end. */
  inMessages(): Transform {
    const transform: Transform["_transform"] = (chunk: Buffer, _encoding, done) =>
      done(null, replaceMatches(chunk, this.#inBinary.find(chunk), asterisks));
    return new Transform({ transform });
  }

  /** A stored file's checksum is of its compressed bytes. Undefined for a stream of events, which must not wait. */
  async #searchedDownload(body: Readable, received: IncomingHttpHeaders, matcher: SecretMatcher<string>) {
    const [decoder, ...more] = decodersFor(received) ?? [];
    const isFile = received["content-encoding"] && !received["content-type"]?.startsWith("text/event-stream");
    if (!decoder || more.length > 0 || !isFile) return undefined;
    // A resumed download starts in the middle of the compressed data, which cannot be unpacked from there.
    if (/^bytes [1-9]/.test(received["content-range"] ?? "")) return { bytes: body, hasSecret: false };
    return searchCompressed(body, decoder, matcher);
  }

  async apply(
    body: Readable,
    received: IncomingHttpHeaders,
    { hasBody, hiddenMembers = [] }: { hasBody: boolean; hiddenMembers?: readonly string[] | undefined },
  ): Promise<MaskedReply> {
    const headers = this.headersOf(received);
    if (!hasBody) return { headers, streams: [body] };
    const type = received["content-type"];
    if (type?.startsWith("application/grpc")) {
      const codings = ["content-encoding", "grpc-encoding"].flatMap((name) => codingsIn(String(received[name] ?? "")));
      if (codings.length > 0) throw new Refusal(502, UNSEARCHABLE);
      return { headers, streams: [body, this.inMessages()] };
    }
    const isText = TEXT_TYPE.test(type ?? "text/plain");
    const matcher = isText ? this.#inText : this.#inBinary;
    const hides = hiddenMembers.length > 0 && (!type || JSON_TYPE.test(type));
    const download = hides ? undefined : await this.#searchedDownload(body, received, matcher);
    if (download?.hasSecret === false)
      return { headers, streams: [download.bytes, replacing(this.#inBinary, asterisks)] };
    const decoders = decodersFor(received);
    if (!decoders) throw new Refusal(502, UNSEARCHABLE);
    const length = decoders.length > 0 || hides ? Number.NaN : Number(received["content-length"]);
    if (length <= LONGEST_HELD_REPLY && isText) {
      const bytes = await buffer(body);
      const masked = replaceMatches(bytes, matcher.find(bytes), String);
      return { headers: { ...headers, "content-length": masked.length }, streams: [Readable.from([masked])] };
    }
    if (length >= 0) return { headers, streams: [body, replacing(matcher, asterisks)] };
    if (decoders.length > 0) delete headers["content-encoding"];
    delete headers["content-length"];
    const masking = [
      replacing(matcher, isText ? String : asterisks),
      ...(hides ? [withoutMembers(hiddenMembers)] : []),
    ];
    return { headers, streams: [download?.bytes ?? body, ...decoders, ...masking] };
  }
}
