// Secrets in base64, as Kubernetes and Docker keep them.
import { hasPrivateKey } from "../../policy/detect/tokens";
import { type Finding, found, matchesAt } from "./field";
import { linesFrom } from "./lines";
import { decodedText, isHarmless, isStock } from "./plausible";
import { ENCODED } from "./stand-ins";

type HasSecret = (decoded: string) => boolean;

/** How base64 starts for a PEM header, a JSON object, a kubeconfig and the URLs of databases, then a key in DER. */
const STARTS = "LS0tLS1CRUdJT eyJ ewo YXBpVmVyc2lvb cG9zdGdyZX bXlzcW bW9uZ29kY cmVkaX YW1xc aHR0c";
export const BASE64_MARKS = [...STARTS.split(" "), "MII", "MIJ"];
const TELLING_BASE64 = new RegExp(
  String.raw`\b(?:${STARTS.replaceAll(" ", "|")}|MI[IJ]...IBA[ADz])[A-Za-z\d+/]{24}[A-Za-z\d+/]*={0,2}`,
  "y",
);

export function findEncoded(text: string, offsets: readonly number[], hasSecret: HasSecret): Finding[] {
  return [...matchesAt(TELLING_BASE64, text, offsets)].flatMap(({ 0: value, index }) => {
    // A source map is base64 of code, and a dot after it makes it part of a JWT.
    if (text.endsWith("base64,", index) || text[index + value.length] === ".") return [];
    const decoded = decodedText(value);
    const isKey = decoded === undefined ? hasPrivateKey(value) : /^-----BEGIN [A-Z ]*PRIVATE/.test(decoded);
    if (!isKey && (decoded === undefined || !hasSecret(decoded))) return [];
    return [{ ...found(value, index), standIn: ENCODED, shape: isKey ? "private-key" : undefined }];
  });
}

/** Entries of a Secret that only say where to connect, and as whom. */
const OPEN_ENTRY =
  /(user(name)?|host(name)?|port|namespace|database|db|name|region|bucket|url|uri|endpoint|env|type|\.crt|\.pub)$/i;
const ENTRY = /^(\s*"?([\w.-]+)"?: *["']?)([^\s"']+)["']?,?\s*$/;

function entriesOf(
  text: string,
  at: number,
  isEncoded: boolean,
  hasSecret: HasSecret,
): { findings: Finding[]; end: number } {
  const findings: Finding[] = [];
  let [depth, end] = [-1, at];
  for (const { content, start, next } of linesFrom(text, at)) {
    const indent = content.search(/\S/);
    if (depth < 0) depth = indent;
    if (indent < depth || indent <= 0) break;
    end = next;
    const [, head = "", name = "", value = ""] = ENTRY.exec(content) ?? [];
    if (value.length < 4 || (isEncoded && !/^[A-Za-z\d+/]+=*$/.test(value))) continue;
    const plain = isEncoded ? decodedText(value)?.trim() : value;
    const isOpen =
      plain !== undefined &&
      (OPEN_ENTRY.test(name) || isHarmless(plain) || isStock(plain) || /^(true|false|\d{1,5})$/.test(plain));
    if (isOpen && !(isEncoded && hasSecret(plain))) continue;
    findings.push({ ...found(value, start + head.length, name), standIn: isEncoded ? ENCODED : undefined });
  }
  return { findings, end };
}

const KIND = /\bkind"?: "?(\w+)/;

/** Every entry of a Kubernetes Secret, whatever its key. */
export function findInKubernetesSecrets(text: string, hasSecret: HasSecret): Finding[] {
  const findings: Finding[] = [];
  let readUpTo = 0;
  let kind: string | undefined;
  for (const match of text.matchAll(/\b(data|stringData)"?:(?: \{)?\r?\n|\bkind"?: "?(\w+)|apiVersion/g)) {
    if (match.index < readUpTo) continue;
    if (match[1] === undefined) {
      kind = match[2];
      continue;
    }
    const entries = entriesOf(text, match.index + match[0].length, match[1] === "data", hasSecret);
    readUpTo = entries.end;
    // People write the kind before the data, and kubectl prints it after.
    if ((kind ?? KIND.exec(text.slice(readUpTo, readUpTo + 200))?.[1]) !== "Secret") continue;
    for (const finding of entries.findings) findings.push(finding);
  }
  return findings;
}
