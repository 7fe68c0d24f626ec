// What a value looks like, apart from what it is called.

/** Stands where a credential was, for an agent that would load it again if the name were unset or empty. */
export const WITHHELD_FILLER = "withheld-by-envgate";

/** Follows the prefix in a grant's placeholder, which otherwise looks like its token. */
export const PLACEHOLDER_MARK = "envgate";

const MARKED = new RegExp(`^[\\w.:-]{0,80}${PLACEHOLDER_MARK}[A-Za-z\\d]{16}[\\w.:=-]*$`);

export const isShapedPlaceholder = (value: string): boolean => value.includes(PLACEHOLDER_MARK) && MARKED.test(value);

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export const isBlank = (value: string): boolean =>
  value.trim() === "" || value === WITHHELD_FILLER || /^(true|false|none|null)$/i.test(value);

/** A template that nothing filled in, or the filler that setup-node leaves where no token was given. */
export const isPlaceholder = (value: string): boolean =>
  "$X*x".includes(value.charAt(0)) &&
  /^(\$\{[A-Z_][A-Z\d_]*\}|\$\([A-Za-z_][A-Za-z_.]*\)|\$\{\{ ?[\w.]+ ?\}\}|[Xx]{4,}(-[Xx]{4,})+|\*{3,})$/.test(value);

export const isSwitch = (value: string): boolean => /^(0|1|y|n|yes|no|on|off|enabled|disabled|auto)$/i.test(value);

export const isNumber = (value: string): boolean => /^-?[\d.;,]{1,20}[a-z]{0,2}$/.test(value);

/** `15 minutes`, `1h30m` or `PT1H`. */
export const isDuration = (value: string): boolean =>
  /^(\d{1,9} ?(sec|min|hour|day|week|month|year)[a-z]{0,4}|(\d{1,4}[dhms]){2,3}|PT?(\d{1,6}[DHMS]T?){1,4})$/.test(
    value,
  );

export const isVersion = (value: string): boolean => /^([~^v]|[<>]=?)?\d{1,4}\.\d{1,4}\.[\dx]{1,4}$/.test(value);

/** A tokenizer's `</s>` or `[PAD]`, or a placeholder such as `<your-token>`. */
export const isMarkup = (value: string): boolean => /^(<[a-z|/_ -]{1,30}>|\[[A-Z]{1,10}\])$/.test(value);

/** Many APIs start an object's random id with its type. */
export const isObjectId = (value: string): boolean =>
  /^(org|team|user|acct|cus|proj|prj|prod|price|plan|sub|asst)[_-][A-Za-z\d]{14,32}$|^pk_(live|test)_[A-Za-z\d]+$/.test(
    value,
  );

export const isUrl = (value: string): boolean => /^[a-z][a-z0-9+.-]{0,30}:\/\//i.test(value);

/** `$TOKEN`, `${TOKEN}`, `$(command)`, `%TOKEN%`, `{env:TOKEN}` or `<token>`: it only points at a secret. */
export const isReference = (value: string): boolean => /^(\$[({]|\$[A-Z_][A-Z\d_]*$|\$\d$|%\w+%$|[{<`])/.test(value);

/** How often, for each character, text in both letter cases changes between them and digits. */
export function changeRate(value: string): number {
  if (!/[a-z]/.test(value) || !/[A-Z]/.test(value)) return 0;
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Z](?=[A-Z][a-z])/g)?.length ?? 0;
  return changes / value.length;
}

/** Letters and digits that change kind far more often than in words, even camel-cased ones. */
export const isRandom = (value: string, shortest = 20): boolean =>
  value.length >= shortest && /^[\w+/=.~-]+$/.test(value) && changeRate(value) >= 0.3;

export function isPath(value: string): boolean {
  if (/^(~|\.{1,2}|\$\{?HOME\}?)[\\/]|^[A-Za-z]:[\\/]|^\\\\/.test(value)) return true;
  if (/^id_(rsa|ecdsa|ed25519)(_[a-z]{1,20})?$/.test(value)) return true;
  if (/^\/(var|tmp|home|Users|private|usr|opt|run|mnt)\//.test(value)) return true;
  // One base64 secret in 64 starts with a slash.
  if (value.startsWith("/")) return !/^[A-Za-z\d+/=]{16,}$/.test(value) || !(/[+=]/.test(value) || isRandom(value, 16));
  return value.length < 200 && /^[\w./-]+\.(json|pem|key|p8|p12|pfx|jks|keystore|txt|ya?ml|toml|crt|pub)$/.test(value);
}

/** Made by a machine: random, hexadecimal or a UUID. Commit hashes are too, so this alone proves nothing. */
export function isGenerated(value: string): boolean {
  if (isRandom(value, 16) || UUID.test(value) || /^[0-9a-f]{16,}$/i.test(value)) return !isPath(value);
  if (!/^[\w=+-]{16,}$/.test(value)) return false;
  // Few names run to sixteen capitals unbroken, so there one digit among them is enough.
  return (value.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= (/[A-Z\d]{16}/.test(value) ? 1 : 3);
}

/** A web address with no login, query or generated part, so that it can hide nothing. */
export const isBareAddress = (value: string): boolean =>
  /^https?:\/\/[^\s@?#]+$/.test(value) &&
  !value
    .split("/")
    .slice(3)
    .some((part) => part.split(/[.:]/).some(isGenerated));

/** Long and odd enough that finding it elsewhere means it was copied. `postgres` and `true` are not. */
export function isDistinctive(value: string): boolean {
  if (value.length < 8 || isBlank(value) || isPath(value)) return false;
  return !/^([a-z]{1,11}|[A-Z][a-z]{1,10}|\d{1,11}|administrator|elasticsearch|127\.0\.0\.1)$/.test(value);
}

/** Short words and paths, as most values are. No search of the content can find anything in one, so none is made. */
export const isTooPlainForSecret = (value: string): boolean => !/[@=%\s]|:(?!\/)|[\w+-]{15}|sk-|hook/.test(value);
