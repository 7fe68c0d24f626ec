// Every secret that a text shows by itself, whatever its format.

import { tokenMarks } from "../../policy/detect/tokens";
import { BASE64_MARKS, findEncoded, findInKubernetesSecrets } from "./encoded";
import { byPosition, type Finding } from "./field";
import { FORM_MARKS, findForms } from "./forms";
import { withoutHidden } from "./hidden";
import { findLabelled, NAME_MARKS } from "./labelled";
import { markFinder } from "./marks";
import { type Genre, isKeyFingerprint } from "./plausible";
import { findOpenVpnKeys, findPemKeys, findPuttyKeys, findWebKeys } from "./private-keys";
import { findInUrls, findVendorTokens, URL_MARKS } from "./shapes";

/** A text with none of these needs no search for what they belong to. */
const RARE_MARKS = ["VATE KEY", "Private-Lines", "kty", "VPN Static", "kind: Secret", 'kind": "Secret'];

const marksIn = markFinder([
  { marks: NAME_MARKS, ignoresCase: true },
  ...[URL_MARKS, BASE64_MARKS, FORM_MARKS, tokenMarks(), RARE_MARKS].map((marks) => ({ marks })),
]);

/** Findings that overlap become one, which covers them all. */
function merged(findings: Finding[], text: string): Finding[] {
  const result: Finding[] = [];
  for (const finding of findings.sort(byPosition)) {
    const last = result.at(-1);
    if (!last || finding.start >= last.end) {
      result.push(finding);
      continue;
    }
    const extent = finding.end > last.end && { end: finding.end, value: text.slice(last.start, finding.end) };
    const [name, shape, standIn] = [
      last.name ?? finding.name,
      last.shape ?? finding.shape,
      last.standIn ?? finding.standIn,
    ];
    result[result.length - 1] = { ...last, ...extent, name, shape, standIn };
  }
  return result;
}

/** In order, and none overlaps another. `depth` is how many layers of base64 to look through. */
export function findSecrets(text: string, genre: Genre, depth = 2): Finding[] {
  const hasSecret = (decoded: string): boolean => depth > 0 && findSecrets(decoded, "text", depth - 1).length > 0;
  const [names = [], urls = [], encoded = [], forms = [], tokens = [], rare = []] = marksIn(text);
  const has = (mark: string): boolean => rare.some((at) => text.startsWith(mark, at));
  const findings = [
    ...(has("VATE KEY") ? findPemKeys(text) : []),
    ...(has("Private-Lines") ? findPuttyKeys(text) : []),
    ...(has("VPN Static") ? findOpenVpnKeys(text) : []),
    ...(has("kty") ? findWebKeys(text) : []),
    ...findVendorTokens(text, tokens, genre),
    ...findInUrls(text, urls, genre),
    ...(has("kind: Secret") || has('kind": "Secret') ? findInKubernetesSecrets(text, hasSecret) : []),
    ...findEncoded(text, encoded, hasSecret),
    ...findLabelled(text, names, genre),
    ...findForms(text, forms, genre),
  ];
  const secrets = findings.filter((it) => !isKeyFingerprint(it, text)).sort(byPosition);
  return merged(withoutHidden(secrets, text), text);
}
