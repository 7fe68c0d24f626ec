// Values that are built like a key, though no known vendor's prefix says so. Ids and digests are built much the same.
import { wordSet } from "../../base/glob";
import { isRandom } from "./value-shape";

const SHORTEST = 20;
const LONGEST = 512;

/** In hexadecimal: SHA-1, which names commits, SHA-256 and SHA-512. */
const DIGEST_LENGTHS = [40, 64, 128];

/** What people and programs put before a commit, a digest or an id. */
const ID_PREFIXES = wordSet(`sha sha1 sha256 sha384 sha512 md5 blake3 hash git rev ref commit main master head tag pr v
  build release deploy nightly snapshot preview ci dev job run runner task step agent worker node pod pvc vol host vm
  cache tmp temp image img docker container github gitlab id uid uuid req request trace span evt msg file db app org
  team user usr acct account client tenant cus proj prj project prod price plan sub asst thread vs wrkspc ws workspace
  env srv dpl ins pk pub public site bucket backup linux windows macos`);

/** Public keys and addresses: IPFS, age, Nostr, Bitcoin, Cosmos, Ethereum, and Twilio's account and service ids. */
const PUBLIC_VALUE = /^(baf[ky]|k51|age1|npub1|bc1|cosmos1|0x[\da-fA-F]{40}$|(AC|MG|VA|AP|IS|HX|PN)[\da-f]{32}$)/;

const isHex = (text: string): boolean => /^([\da-f]+|[\dA-F]+)$/.test(text) && /\d/.test(text) && /\D/.test(text);

/** Letters of one case, mixed with digits all along, or with too few vowels for words. */
function isOneCaseRandom(text: string): boolean {
  if (!/^([a-z\d]+|[A-Z\d]+)$/.test(text) || !/\D/.test(text)) return false;
  const digitRuns = text.match(/\d+/g)?.length ?? 0;
  const vowels = text.match(/[aeiou]/gi)?.length ?? 0;
  return digitRuns >= text.length / 7 || (digitRuns >= 2 && vowels < text.length / 4);
}

const isRandomRun = (run: string): boolean => isHex(run) || isOneCaseRandom(run) || isRandom(run, 16);

const saysKey = (word: string): boolean => /key|token|secret|^(api|sk|pat|sdk|access|auth|live|priv(ate)?)$/.test(word);

/** One unbroken run, with nothing around it to say what it is. */
function isBareKey(run: string): boolean {
  if (isHex(run)) return run.length > 40 && !DIGEST_LENGTHS.includes(run.length);
  // A few letters may be glued to the front of hexadecimal digits.
  if (/^[A-Za-z]{2,8}[\da-f]{32,}$/.test(run) && /\d/.test(run)) return true;
  return run.length >= 32 && isOneCaseRandom(run);
}

/** `before` and `after` are the short words around the generated part. */
function isLabelledKey(before: string, body: string, after: string): boolean {
  const words = before.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const [first = ""] = words;
  if (words.length > 4 || words.some((word) => word.length > 14)) return false;
  if (ID_PREFIXES.has(first)) return words.some((word) => /key|token|secret/.test(word)) && !/^p[ku]/.test(first);
  if (words.some(saysKey)) return true;
  // A host name or a file name.
  if (/\.[a-z][a-z\d]{1,7}$/.test(after)) return false;
  if (words.some((word) => /^(sha\d*|md5|git|commit|build)$/.test(word))) return false;
  const isUsualId = body.includes("-") || (isHex(body) && DIGEST_LENGTHS.includes(body.length));
  if (!/^[a-z]/.test(first)) return !isUsualId && body.length >= 32 && before + after !== "" && !after.startsWith("-0");
  // `shop-<commit>` is an image's tag, and `shop-<uuid>` a resource's name.
  if (isUsualId) return before.endsWith("_") || /^([A-Z]{2,8}|[a-z]{2,3})-$/.test(before);
  return before.endsWith("_") || body.length >= 24 || /^[A-Z]{2,8}-$/.test(before);
}

/** A long random value in one letter case, or a short prefix before hexadecimal digits, random text or a UUID. */
export function isBuiltLikeKey(value: string): boolean {
  if (value.length < SHORTEST || value.length > LONGEST || !/^[\w.:|$~+=-]+$/.test(value)) return false;
  if (PUBLIC_VALUE.test(value)) return false;
  if (/^[A-Za-z\d]+=*$/.test(value)) return isBareKey(value.replace(/=/g, ""));
  // A pair is judged by its key.
  if (/=[^=]/.test(value)) return false;
  const bodies = value.matchAll(/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{20,}/gi);
  const body = [...bodies].find(([text]) => text.includes("-") || isRandomRun(text));
  if (!body) return false;
  const [before, after] = [value.slice(0, body.index), value.slice(body.index + body[0].length)];
  // `shop:<commit>` is an image.
  if (before.endsWith(":") && DIGEST_LENGTHS.includes(body[0].length) && isHex(body[0])) return false;
  return isLabelledKey(before, body[0], after);
}
