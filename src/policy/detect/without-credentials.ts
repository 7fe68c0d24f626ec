// Takes the credentials out of a setting that is about to be copied for an agent.
import { isTable } from "../../base/data";
import { classify, holdsSecret } from "./classify";
import { findTokens } from "./tokens";
import { isGenerated, isTooPlainForSecret, isUrl, WITHHELD_FILLER } from "./value-shape";

/** The user of an ssh address is no login. In any other, it can be a token. */
const withoutUser = (_: string, scheme: string, user: string): string =>
  scheme.includes("ssh") && !user.includes(":") ? `${scheme}${user}@` : scheme;

const isToken = (part: string): boolean =>
  isGenerated(part) || part.split(".").some(isGenerated) || findTokens(part).length > 0;

/** Some servers take a token in the path or query. A filler makes requests fail, and not go to a default server. */
function withoutToken(_: string, origin: string, rest: string): string {
  const path = rest.replace(/[\w+~.-]+/g, (part) => (isToken(part) ? WITHHELD_FILLER : part));
  return origin + path.replace(/(?<![?&]api-version)=[^&#]+/g, `=${WITHHELD_FILLER}`);
}

/** The text with no credential in its URLs, or undefined if it still holds one. */
export function textWithoutCredentials(text: string): string | undefined {
  if (isTooPlainForSecret(text)) return text;
  const plain = text
    .replace(/(\w{1,20}:\/\/)([^/\s]*)@/g, withoutUser)
    .replace(/(:\/\/[^/?\s,|]*)([^\s,|]*)/g, withoutToken);
  return holdsSecret(classify("SETTING", plain.replaceAll(WITHHELD_FILLER, ""))) ? undefined : plain;
}

/** For a rule or a name, which is of no use once changed. The ids of models and tools look random, and are not secret. */
export function holdsCredential(text: string): boolean {
  // The wildcard in a rule such as `--password *` is no password.
  const literal = text.replace(/:?\*/g, "");
  return textWithoutCredentials(literal) !== literal && classify("SETTING", literal).rule !== "credential-random";
}

function plainString(text: string): string | undefined {
  if (!holdsCredential(text)) return text;
  if (!isUrl(text) || !URL.canParse(text)) return undefined;
  // Without its base URL, an agent would take a gateway's key to the vendor.
  return textWithoutCredentials(text) ?? textWithoutCredentials(`${new URL(text).origin}/${WITHHELD_FILLER}`);
}

const CREDENTIAL_KEY = /(^o?auth|authorization|key|token|secret|password|cookie|credentials?)$/i;
/** Any entry of these can be a credential, whatever its name. */
const OPAQUE_TABLE = /headers$|^env$/i;
/** `{env:NAME}`, `${NAME}` or `$NAME`, which the agent fills in from the environment that envgate gives it. */
const REFERENCE = /^(Bearer )?(\{env:\w+\}|\$\{\w+\}|\$[A-Z_\d]+)$/;
/** A rule such as `"*.key": "deny"` only looks like a credential. */
const PLAIN_VALUES = ["", "ask", "deny"];

/**
 * Undefined if nothing is left. `onRemoved` is told the keys that lead to each loss, none of which is a credential.
 * With `hasChosenKeys`, the caller has picked keys that are not meant for credentials, so only content counts.
 */
export function withoutCredentials(
  value: unknown,
  onRemoved: (keys: readonly string[]) => void,
  { hasChosenKeys = false } = {},
): unknown {
  function clean(inner: unknown, keys: readonly string[], isOpaque: boolean): unknown {
    const key = keys.at(-1) ?? "";
    // Qwen's envKey holds the name of a variable.
    const isSuspect = !hasChosenKeys && (isOpaque || (CREDENTIAL_KEY.test(key) && key !== "envKey"));
    if (typeof inner === "string") {
      if (PLAIN_VALUES.includes(inner) || REFERENCE.test(inner)) return inner;
      const plain = isSuspect ? undefined : plainString(inner);
      if (plain !== inner) onRemoved(keys);
      return plain;
    }
    if (Array.isArray(inner)) return inner.map((it) => clean(it, keys, isSuspect)).filter((it) => it !== undefined);
    if (!isTable(inner)) return inner;
    const entries = Object.entries(inner);
    // Some agents write a rule as a key.
    const plainEntries = entries.filter(([name]) => !holdsCredential(name));
    if (plainEntries.length < entries.length) onRemoved(keys);
    const kept = plainEntries
      .map(([name, it]) => [name, clean(it, [...keys, name], isSuspect || OPAQUE_TABLE.test(key))])
      .filter(([, it]) => it !== undefined);
    return kept.length === 0 && entries.length > 0 ? undefined : Object.fromEntries(kept);
  }
  return clean(value, [], false);
}
