// Takes credentials out of settings that are about to be copied.
import { isTable } from "../../base/data";
import { findUrlSecrets } from "../../policy/detect/embedded";
import { findTokens } from "../../policy/detect/tokens";

const CREDENTIAL_KEY = /(^o?auth|authorization|key|token|secret|password|cookie|credentials?)$/i;
/** Any entry of these can be a credential, whatever its name. */
const OPAQUE_TABLE = /headers$|^env$/i;
/** `{env:NAME}`, `${NAME}` or `$NAME`, which the agent fills in from the environment that envgate gives it. */
const REFERENCE = /^(Bearer )?(\{env:\w+\}|\$\{\w+\}|\$[A-Z_\d]+)$/;

/** A rule such as `"*.key": "deny"` only looks like a credential. */
const PLAIN_VALUES = ["", "ask", "deny"];

const holdsCredential = (text: string): boolean => findTokens(text).length > 0 || findUrlSecrets(text).length > 0;

/** Undefined if nothing is left. `onRemoved` is told the key of each value that is taken out. */
export function withoutCredentials(value: unknown, onRemoved: (key: string) => void): unknown {
  function clean(inner: unknown, key: string, isOpaque: boolean): unknown {
    // Qwen's envKey holds the name of a variable.
    const isSuspect = isOpaque || (CREDENTIAL_KEY.test(key) && key !== "envKey");
    if (typeof inner === "string") {
      if (PLAIN_VALUES.includes(inner) || REFERENCE.test(inner) || !(isSuspect || holdsCredential(inner))) return inner;
      onRemoved(key);
      return undefined;
    }
    if (Array.isArray(inner)) return inner.map((it) => clean(it, key, isSuspect)).filter((it) => it !== undefined);
    if (!isTable(inner)) return inner;
    const entries = Object.entries(inner).map(([name, it]) => [
      name,
      clean(it, name, isSuspect || OPAQUE_TABLE.test(key)),
    ]);
    const kept = entries.filter(([, it]) => it !== undefined);
    return kept.length === 0 && entries.length > 0 ? undefined : Object.fromEntries(kept);
  }
  return clean(value, "", false);
}
