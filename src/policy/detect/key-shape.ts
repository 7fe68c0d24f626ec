// Values that are built like a key, though no known vendor's prefix says so. Ids and digests are built much the same.
import { wordSet } from "../../base/glob";
import { changeRate } from "./value-shape";

const SHORTEST = 20;
const LONGEST = 512;

/** In hexadecimal: SHA-1, which names commits, SHA-256 and SHA-512. */
const DIGEST_LENGTHS = [40, 64, 128];

/** A UUID, or a long run of letters and digits. */
const PIECE = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{14,}/gi;

/** What people and programs put before a commit, a digest or an id. */
const ID_PREFIXES = wordSet(`sha sha1 sha256 sha384 sha512 md5 blake3 hash git rev ref commit main master head tag pr v
  build release deploy nightly snapshot preview ci dev job run runner task step agent worker node pod pvc vol host vm
  cache tmp temp image img docker container github gitlab id uid uuid req request trace span evt msg file db app org
  team user usr acct account client tenant cus proj prj project prod price plan sub asst thread vs wrkspc ws workspace
  env srv dpl ins pk pub public site bucket backup linux windows macos durable`);

/** Public keys and addresses: IPFS, age, Nostr, Bitcoin, Cosmos, Ethereum, and Twilio's account and service ids. */
const PUBLIC_VALUE = /^(baf[ky]|k51|age1|npub1|bc1|cosmos1|0x[\da-fA-F]{40}$|(AC|MG|VA|AP|IS|HX|PN)[\da-f]{32}$)/;

const isHex = (text: string): boolean => /^([\da-f]+|[\dA-F]+)$/.test(text) && /\d/.test(text) && /\D/.test(text);

const countIn = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Words are nearly two fifths vowels, and random text less than one fifth. */
const hasFewVowels = (text: string): boolean => countIn(text, /[aeiou]/gi) < text.length * 0.29;

/** Letters of one case, with digits all along them or too few vowels for words. */
function isOneCaseRandom(text: string): boolean {
  if (!/^([a-z\d]+|[A-Z\d]+)$/.test(text) || !/\D/.test(text)) return false;
  const digitRuns = countIn(text, /\d+/g);
  return digitRuns >= text.length / 7 || (digitRuns >= 2 && hasFewVowels(text));
}

/** Model names and versions mix cases and digits too, but in short pieces. */
const isMixedRandom = (text: string): boolean =>
  changeRate(text) >= 0.22 && hasFewVowels(text) && text.length / (countIn(text, /[^A-Za-z\d]/g) + 1) >= 7;

const isGeneratedPiece = (piece: string): boolean =>
  piece.includes("-") || isHex(piece) || isOneCaseRandom(piece) || isMixedRandom(piece);

const isDigest = (text: string): boolean => DIGEST_LENGTHS.includes(text.length) && isHex(text);

const saysKey = (word: string): boolean => /key|token|secret|^(api|sk|pat|sdk|access|auth|live|priv(ate)?)$/.test(word);

/** One unbroken run, with nothing around it to say what it is. */
function isBareKey(run: string): boolean {
  if (isHex(run)) return run.length > 32 && !isDigest(run);
  // A few letters may be glued to the front of hexadecimal digits.
  if (/^[A-Za-z]{2,8}[\da-f]{32,}$/.test(run) && /\d/.test(run)) return true;
  return run.length >= 24 && (isMixedRandom(run) || (run.length >= 32 && isOneCaseRandom(run)));
}

/** `before` and `after` are what stands around the one generated piece. */
function isLabelledKey(before: string, body: string, after: string): boolean {
  const words = before.toLowerCase().match(/[a-z][a-z\d]*/g) ?? [];
  if (words.length > 4 || words.some((word) => word.length > 14)) return false;
  if (words.some(saysKey)) return true;
  if (body.length < SHORTEST || words.some((word) => /^(sha\d*|md5|git|commit|build)$/.test(word))) return false;
  const isUuid = body.includes("-");
  if (words.length === 0) return !isUuid && !isDigest(body) && body.length >= 32 && !/^-\d+$/.test(after);
  if (before.endsWith("_") || /^[A-Z]{2,8}-$/.test(before)) return true;
  // `shop-<commit>` and `shop:<commit>` are images, and `shop-<uuid>` is a resource.
  if (isUuid || body.length === 40) return /^([a-z]{2,3}|[a-z]{2,3}[kt])-$/.test(before);
  return body.length >= 24 && !(isDigest(body) && /[:-]$/.test(before) && words.length > 1);
}

/** A long random value in one letter case, or a short prefix before hexadecimal digits, random text or a UUID. */
export function isBuiltLikeKey(value: string): boolean {
  if (value.length < SHORTEST || value.length > LONGEST || !/^[\w.:|$~+=!/-]+$/.test(value)) return false;
  if (PUBLIC_VALUE.test(value)) return false;
  if (/^[A-Za-z\d]+=*$/.test(value)) return isBareKey(value.replace(/=/g, ""));
  // A pair, a range of commits, a host or file name, or a path.
  if (/=[^=]|\.\.|\.[a-z][a-z\d]{1,7}(:\d+)?$|^\D[^/]*\//.test(value)) return false;
  const [label = "", first = ""] = /^([A-Za-z][A-Za-z\d]{0,9})(?:[_-][a-z]{2,7})?[_+.-]/.exec(value) ?? [];
  if (ID_PREFIXES.has(first.charAt(0).toLowerCase() + first.slice(1)) && !/key|token|secret/i.test(label)) return false;
  const rest = value.slice(label.length);
  if (rest.length >= (label ? 18 : 28) && /^[\w+!.-]+$/.test(rest) && isMixedRandom(rest)) return true;
  const pieces = [...value.matchAll(PIECE)].filter(([piece]) => isGeneratedPiece(piece));
  // An id and its secret, joined.
  if (pieces.length > 1) return pieces.reduce((sum, [piece]) => sum + piece.length, 0) >= 32;
  const [body] = pieces;
  if (!body) return false;
  return isLabelledKey(value.slice(0, body.index), body[0], value.slice(body.index + body[0].length));
}
