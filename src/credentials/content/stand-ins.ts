// What replaces a secret, and the values that are no secret whatever their key.

import { WITHHELD } from "../../policy/detect/redact";
import { isShapedPlaceholder } from "../../policy/detect/value-shape";

const base64 = (text: string): string => Buffer.from(text).toString("base64");

/** For programs that decode a field, and stop if that fails. */
export const ENCODED = base64(WITHHELD);
export const ENCODED_LOGIN = base64(`${WITHHELD}:${WITHHELD}`);

export const isStandIn = (value: string): boolean =>
  value === WITHHELD || value === ENCODED || value === ENCODED_LOGIN || isShapedPlaceholder(value);

const REFERENCES = [
  /\$\{\{?\s?[\w.:-]+[^{}]{0,200}\}|\{\{.{1,200}\}\}|<%=/,
  /^(\$\(|`.*`$|\$[A-Z_][A-Z\d_]*($|[/:])|\$\d$|\$[a-z]+(_[a-z]+)+$|\$env[:.]|%\w+%$|%\(\w+\)s$|@\w+@$)/,
  /^(\{(env|file):.*\}|\{[a-z_]*\}|<[A-Za-z][A-Za-z_ -]*>|(op|vault|keyring|keychain):\/\/.*|(env|os\.environ)[:/]\w+)$/,
];

/** It says where a secret is. Stricter than for variables, since a password may well start with `{` or `$`. */
export const pointsElsewhere = (value: string): boolean => REFERENCES.some((pattern) => pattern.test(value));
