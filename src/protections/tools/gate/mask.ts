import { wordSet } from "../../../base/glob";
import type { Secret } from "../../../base/secret";
import { MASK } from "../../../policy/detect/mask";
import { revealingTexts } from "../../../policy/detect/secret-parts";
import { type MemberRule, maskJson } from "../../../policy/matcher/json";
import { SecretMatcher } from "../../../policy/matcher/matcher";

/** MCP's field and type names. They are never masked, even if a short secret is part of one. */
const PROTOCOL_KEYWORDS = wordSet(`
  content structuredContent isError _meta type text image audio resource resource_link data blob mimeType uri name title
  description annotations inputSchema outputSchema properties required items object array string number integer boolean`);

/** Keeps an MCP message valid while it is masked. */
const keepMessageValid: MemberRule = ({ name, value, parent }, mask) => {
  if (!PROTOCOL_KEYWORDS.has(name)) return undefined;
  if (name === "type" && typeof value === "string" && PROTOCOL_KEYWORDS.has(value)) return [name, value];
  const masked = mask(value);
  // An image, a sound or a blob must stay valid base64.
  const isBase64 = typeof value === "string" && name === ("mimeType" in parent && "data" in parent ? "data" : "blob");
  return [name, isBase64 && masked !== value ? btoa(MASK) : masked];
};

/** Masks the secrets in every string of a JSON value. A secret that is short or common is masked too. */
export function maskerOf(secrets: readonly Secret[]): <Value>(value: Value) => Value {
  const texts = secrets.flatMap((secret) => [secret.reveal(), ...revealingTexts(secret.reveal())]);
  const matcher = new SecretMatcher([{ owner: MASK, texts }]);
  const maskText = (text: string): string => matcher.replace(text, () => MASK);
  return <Value>(value: Value) => (texts.length === 0 ? value : (maskJson(value, maskText, keepMessageValid) as Value));
}
