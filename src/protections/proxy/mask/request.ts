// Masks a request's JSON in place. Each request repeats the conversation, so the result for each value is remembered.
import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { MIB } from "../../../system/files";
import { UnreadableBody } from "./body";
import { textOf, type Value, valuesIn } from "./json-values";
import { maskOf } from "./labels";
import type { KnownSecret, Registry } from "./registry";
import { attachmentStart, isContent, isSigned, type Kind, kindOf, noteInPlaceOf } from "./request-format";
import { type Finding, findingsIn, knownIn, MOST_MATCHES, maskText } from "./text";
import { isWordLike, textsToMask } from "./texts";

export const LARGEST_TEXT = 8 * MIB;
export const MOST_NEW_SECRETS = 10_000;

/** With its quotes. No secret is shorter. */
const SHORTEST_VALUE = 6;
/** A longer value is remembered by its hash. */
const LONGEST_KEY = 100;
const MOST_REMEMBERED_BYTES = 48 * MIB;
const BYTES_PER_RECORD = 300;

/** What is remembered of one value. */
interface Result {
  readonly kind: Kind;
  readonly findings: readonly Finding[];
  /** The registry's version when `json` and `secrets` were worked out. */
  version?: number;
  /** What replaces the value, if anything does. */
  json?: Buffer | undefined;
  isNote?: boolean;
  secrets?: readonly KnownSecret[] | undefined;
  /** Those of which it has only a part or an encoding, or that are in an attachment. */
  excerpted?: readonly KnownSecret[] | undefined;
}

interface Item {
  readonly value: Value;
  readonly result: Result;
}

export interface Sighting {
  /** The request spells it out, so the agent has all of it. */
  readonly isWhole: boolean;
  /** The model wrote all of it before anything showed it. */
  readonly isByModel: boolean;
}

export interface MaskedRequest {
  /** Undefined if nothing had to be masked. */
  readonly body: Buffer | undefined;
  /** Each secret that was masked. */
  readonly secrets: ReadonlyMap<KnownSecret, Sighting>;
}

/** A request whose secrets the registry knows. */
export interface SearchedRequest {
  /** What the model has written since the last request: its commands and its edits. */
  readonly newModelTexts: readonly string[];
  /** Call it again once the registry has changed. */
  mask(): MaskedRequest;
}

const NOTHING: readonly never[] = [];

/** The readable stretches of a picture or a PDF. */
function printableRuns(bytes: Buffer): string {
  const runs: string[] = [];
  for (let from = 0; from < bytes.length; from += MIB)
    runs.push((bytes.toString("latin1", from, from + MIB).match(/[ -~]{16,}/g) ?? []).join("\n"));
  return runs.join("\n").slice(0, LARGEST_TEXT);
}

const isPlainText = (bytes: Buffer): boolean =>
  bytes.length <= LARGEST_TEXT && !bytes.includes(0) && isUtf8(bytes) && bytes.toString("latin1", 0, 5) !== "%PDF-";

type Content = { text: string; prefix?: string } | { binary: Buffer };

function contentOf(json: Buffer, value: Value): Content {
  const base64 = attachmentStart(json, value);
  if (base64 === undefined) {
    if (value.end - value.start <= LARGEST_TEXT) return { text: textOf(json, value) };
    throw new UnreadableBody(413, `one text in it is over the limit of ${LARGEST_TEXT / MIB} MiB`);
  }
  const written = json.subarray(base64, value.end - 1);
  const bytes = Buffer.from(
    written.includes("\\") ? textOf(json, value).replace(/^data:[^,]*,/, "") : written.toString("latin1"),
    "base64",
  );
  const prefix = json.toString("latin1", value.start + 1, base64);
  if (isPlainText(bytes)) return { text: bytes.toString(), prefix };
  // A short value under such a name is more often a token than a file.
  return written.length < 200 && prefix === "" && !value.parent?.type
    ? { text: textOf(json, value) }
    : { binary: bytes };
}

/** A role, a type, a limit or a member's name. A password can be the same word, and the request needs it as it is. */
const isApiWord = (kind: Kind, { name, parent }: Value, text: string): boolean =>
  kind !== "content" && (name === undefined || !parent?.isToolData) && isWordLike(text) && !text.includes(" ");

export class RequestMasker {
  readonly #results = new Map<string, Result>();
  #rememberedBytes = 0;

  constructor(readonly registry: Registry) {}

  search(json: Buffer): SearchedRequest {
    if (this.#rememberedBytes > MOST_REMEMBERED_BYTES) {
      this.#results.clear();
      this.#rememberedBytes = 0;
    }
    const newResults = new Map<string, Result>();
    const newModelTexts: string[] = [];
    const items: Item[] = [];
    let findings = 0;
    for (const value of valuesIn(json)) {
      if (value.end - value.start < SHORTEST_VALUE || isSigned(value)) continue;
      const kind = kindOf(value);
      const key = this.#keyOf(json, value, kind);
      let result = this.#results.get(key) ?? newResults.get(key);
      if (!result) {
        const content = contentOf(json, value);
        if (kind === "model" && "text" in content) newModelTexts.push(content.text);
        result = { kind, findings: kind === "model" ? NOTHING : this.#findingsIn(kind, content) };
        newResults.set(key, result);
        findings += result.findings.length;
        if (findings > MOST_MATCHES) throw new UnreadableBody(413, `it has over ${MOST_MATCHES} matches of secrets`);
      }
      items.push({ value, result });
    }
    this.#register([...newResults.values()].flatMap((result) => result.findings));
    for (const [key, result] of newResults) this.#results.set(key, result);
    this.#rememberedBytes += (newResults.size + findings) * BYTES_PER_RECORD;
    return { newModelTexts, mask: () => this.#mask(json, items) };
  }

  /** The same text can be treated differently under another member, or from another author. */
  #keyOf(json: Buffer, { name, parent, start, end }: Value, kind: Kind): string {
    const text =
      end - start > LONGEST_KEY ? hash("sha256", json.subarray(start, end)) : json.toString("latin1", start, end);
    return `${kind} ${parent?.type} ${parent?.isToolData} ${parent?.name} ${name} ${text}`;
  }

  #findingsIn(kind: Kind, content: Content): readonly Finding[] {
    if ("binary" in content)
      return findingsIn(printableRuns(content.binary)).filter(({ owner }) => owner.name || owner.evidence === "shape");
    return content.prefix !== undefined || isContent(kind, content.text) ? findingsIn(content.text) : NOTHING;
  }

  #register(findings: readonly Finding[]): void {
    const { registry } = this;
    const unknown = new Set(findings.map(({ owner }) => owner.value).filter((value) => !registry.byText(value)));
    if (unknown.size > MOST_NEW_SECRETS) throw new UnreadableBody(413, `it holds over ${MOST_NEW_SECRETS} secrets`);
    for (const { value, name, kind, evidence, isOftenPublic } of new Map(
      findings.toReversed().map(({ owner }) => [owner.value, owner]),
    ).values()) {
      const origin = evidence === "shape" && !isOftenPublic ? "shape" : "name";
      const shownAs = name && !name.includes(value) ? name : kind;
      const source = kind === "private-key" ? `${kind} ${name}` : value;
      registry.add(value, shownAs, origin, source);
      for (const text of textsToMask(value)) registry.searchFor(registry.add(text, shownAs, origin, source));
    }
  }

  #update(json: Buffer, { value, result }: Item): void {
    const { registry } = this;
    const content = contentOf(json, value);
    if ("binary" in content) {
      const found = result.findings.flatMap(({ owner }) => registry.byText(owner.value) ?? []);
      const known = knownIn(content.binary, registry).map(({ owner }) => owner);
      result.excerpted = [...new Set([...known, ...found])].filter(({ isHarmless }) => !isHarmless);
      result.isNote = result.excerpted.length > 0;
    } else if (!isApiWord(result.kind, value, content.text)) {
      const masked = maskText(content.text, result.findings, registry);
      const text =
        content.prefix === undefined
          ? masked?.bytes.toString()
          : masked && content.prefix + masked.bytes.toString("base64");
      result.json = text === undefined ? undefined : Buffer.from(JSON.stringify(text));
      result.secrets = masked?.secrets;
      result.excerpted = masked?.excerpted;
      this.#rememberedBytes += result.json?.length ?? 0;
    }
    result.version = registry.version;
  }

  #mask(json: Buffer, items: readonly Item[]): MaskedRequest {
    const secrets = new Map<KnownSecret, Sighting>();
    const edits: { start: number; end: number; json: Buffer }[] = [];
    for (const item of items) {
      const { value, result } = item;
      if (result.version !== this.registry.version) this.#update(json, item);
      const { secrets: whole = NOTHING, excerpted = NOTHING } = result;
      for (const secret of whole)
        if (!secrets.get(secret)?.isWhole) secrets.set(secret, { isWhole: true, isByModel: result.kind === "model" });
      for (const secret of excerpted)
        if (!secrets.has(secret)) secrets.set(secret, { isWhole: false, isByModel: false });
      if (result.json) edits.push({ ...value, json: result.json });
      if (!result.isNote) continue;
      const masks = excerpted.slice(0, 5).map(maskOf).join(", ");
      const note = noteInPlaceOf(value, `envgate left out this attachment, since it holds a secret: ${masks}`);
      edits.push({ ...note, json: Buffer.from(note.json) });
    }
    const pieces: Buffer[] = [];
    let done = 0;
    // A note covers the other values of its attachment.
    for (const edit of edits.sort((a, b) => a.start - b.start)) {
      if (edit.start < done) continue;
      pieces.push(json.subarray(done, edit.start), edit.json);
      done = edit.end;
    }
    return { body: edits.length > 0 ? Buffer.concat([...pieces, json.subarray(done)]) : undefined, secrets };
  }
}
