// Takes the logins out of a setting that is carried into a separate home.
import { expandPath } from "../../base/host";
import { classify, holdsSecret } from "../../policy/detect/classify";
import { isGenerated, isTooPlainForSecret, WITHHELD_FILLER } from "../../policy/detect/value-shape";
import type { LaunchFacts } from "../facts";

/** The user of an ssh address is no login. In any other, it can be a token. */
const withoutUser = (_: string, scheme: string, user: string): string =>
  scheme.includes("ssh") && !user.includes(":") ? `${scheme}${user}@` : scheme;

/** Some registries take a token in the path or query. A filler makes requests fail, and not go to a public registry. */
function withoutToken(_: string, origin: string, rest: string): string {
  const path = rest.replace(/[^/?&=#]+/g, (part) => (isGenerated(part) ? WITHHELD_FILLER : part));
  return origin + path.replace(/=[^&#]+/g, `=${WITHHELD_FILLER}`);
}

/** The text with no login in its URLs, or undefined if it still holds a secret. */
export function withoutLogins(text: string): string | undefined {
  if (isTooPlainForSecret(text)) return text;
  const plain = text
    .replace(/(\w{1,20}:\/\/)([^/\s]*)@/g, withoutUser)
    .replace(/(:\/\/[^/?\s,|]*)([^\s,|]*)/g, withoutToken);
  return holdsSecret(classify("SETTING", plain.replaceAll(WITHHELD_FILLER, ""))) ? undefined : plain;
}

const NAMES_CERTIFICATES = /(ca-?file(path)?|cainfo|\.cert)$/i;

/** A setting's value for the separate home, or undefined if it cannot come along. */
export function carriedValue({ host, confinement }: LaunchFacts, key: string, value: string): string | undefined {
  if (!NAMES_CERTIFICATES.test(key)) return withoutLogins(value);
  // A tool that cannot open its certificates makes no connection at all.
  const path = expandPath(host, value, host.cwd);
  return confinement?.canRead(path) === false ? undefined : path;
}

/** Whether more than a login was taken out, so that the setting no longer works. */
export const isLost = (carried: string | undefined): boolean => carried?.includes(WITHHELD_FILLER) ?? true;
