// Takes the logins out of a setting that is carried into a separate home.
import { expandPath } from "../../base/host";
import { WITHHELD_FILLER } from "../../policy/detect/value-shape";
import { textWithoutCredentials } from "../../policy/detect/without-credentials";
import type { LaunchFacts } from "../facts";

const NAMES_CERTIFICATES = /(ca-?file(path)?|cainfo|\.cert)$/i;

/** A setting's value for the separate home, or undefined if it cannot come along. */
export function carriedValue({ host, confinement }: LaunchFacts, key: string, value: string): string | undefined {
  if (!NAMES_CERTIFICATES.test(key)) return textWithoutCredentials(value);
  // A tool that cannot open its certificates makes no connection at all.
  const path = expandPath(host, value, host.cwd);
  return confinement?.canRead(path) === false ? undefined : path;
}

/** Whether more than a login was taken out, so that the setting no longer works. */
export const isLost = (carried: string | undefined): boolean => carried?.includes(WITHHELD_FILLER) ?? true;
