// A command's output that is one token, as `gh auth token` and `op read` print it.
import { isObjectId, isPath } from "../../policy/detect/value-shape";
import { type Finding, found } from "./field";
import { withoutPrefix } from "./lines";
import { decodedText, isHarmless, looksRandom } from "./plausible";

/** Agents put a few lines around an output, such as its exit code. */
const MOST_LINES = 10;
/** Most texts start with too many lines, and need not be split. */
const MANY_LINES = new RegExp(String.raw`^(?:\s*[^\s\\][^\n]*\n){${MOST_LINES + 1}}`);
const LONGEST_TEXT = 8192;
const WRAPPING = /^(?:Output: |<\w+>|\{"output": ?"|")|(?:<\/\w+>|")$/g;

/** Commits, digests and UUIDs, then base64 of pictures, PDFs and archives, then Rails' encrypted files. */
const NO_TOKEN =
  /^[\da-f-]{1,40}$|^([\da-f]{8}){7,8}$|^([\da-f]{32}){3,4}$|^(iVBOR|\/9j\/|R0lGO|JVBER|UEsDB|H4sI)|--.+--/i;
const CHOSEN_PASSWORD = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*([!#$%^&*]|\d[_@?]$))[A-Za-z\d][^/.:]{9,63}$/;

function isToken(word: string): boolean {
  if (!/^[\w+/.~!@#$%^&*:|?-]{10,}=*$/.test(word) || word.includes("::")) return false;
  if (NO_TOKEN.test(word) || isHarmless(word) || isPath(word) || isObjectId(word)) return false;
  const decoded = decodedText(word) ?? "";
  if (CHOSEN_PASSWORD.test(word) || CHOSEN_PASSWORD.test(decoded)) return true;
  // Files, hosts, pods and branches are named in one letter case, or in pieces.
  const isName = /\.[a-z]{1,5}$|[a-z]{4}\/|\/[a-z]{4,}[/.-]/.test(word) && !/^[A-Za-z\d+/]{40,}=*$/.test(word);
  const isUnbroken = (/[a-z]/.test(word) && /[A-Z]/.test(word)) || /^[A-Za-z\d]{32,}$/.test(word);
  return isUnbroken && !isName && looksRandom(word) && !/\s./.test(decoded);
}

export function findLoneToken(text: string): Finding[] {
  if (text.length > LONGEST_TEXT || MANY_LINES.test(text) || text.includes("-----")) return [];
  const lines = text.split(/\r?\n|\\n/).filter((line) => line.trim() !== "");
  if (lines.length > MOST_LINES) return [];
  // What looks like a diff's sign may be the token's own first character.
  const words = lines.map((line) => (/^[+-]/.test(line) ? line : withoutPrefix(line)).trimEnd().replace(WRAPPING, ""));
  // Several are a list of ids, or base64 in lines.
  const [token, other] = words.map((word) => (lines.length === 1 ? word.trim() : word)).filter(isToken);
  return token === undefined || other !== undefined ? [] : [found(token, text.indexOf(token))];
}
