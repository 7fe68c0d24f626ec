// What a file's name says of its content.
import type { PlaceKind } from "../base/place";
import { isDotenvName } from "../policy/detect/dotenv-names";
import { placesOf } from "./place-index";

export type FileKind = "secret" | "settings";

const BACKUP = /(~|\.(bak|backup|old|orig|save))$/;

/** What file managers and editors add to a copy's name: `a copy 2`, `a (1).json`, `Copy of a`, `#a#` and `.a.swp`. */
const COPY = /( - copy| copy( \d+)?| ?\((\d+|(\w+ )?copy)\))(?=(\.\w+)?$)|(?<=^|\/)copy of (?=[^/]*$)/g;
const UNSAVED = /(?<=^|\/)(?:#([^/]+)#|\.([^/]+)\.sw[a-p])$/;

const SSH_KEY = /^id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?$/;

/** These have a keystore's ending, but are the same for everyone or hold only certificates. */
const PUBLIC_STORE = /^debug\.keystore$|truststore|cacerts/;

/** One spelling for every platform, and for a backup as for its original. */
export function normalPath(path: string): string {
  const normal = path.replaceAll("\\", "/").toLowerCase().replace(BACKUP, "");
  return /[ (#]|\.sw.$/.test(normal) ? normal.replace(UNSAVED, "$1$2").replace(COPY, "") : normal;
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** One pattern for hundreds of endings is slow to compile, so only those with a `*` go into it. */
function indexOf(endings: readonly string[]): { literal: Set<string>; withStar: RegExp } {
  const normal = endings.map((ending) => ending.toLowerCase().replaceAll("?", " "));
  const sources = normal
    .filter((it) => it.includes("*"))
    // A leading star matches any start of a name, and the pattern is several times quicker without it.
    .map((it) => (it.startsWith("*") ? it.slice(1) : `(?:^|/)${it}`))
    .map((it) => it.replaceAll(".", "\\.").replaceAll("*", "[^/]*"));
  return {
    literal: new Set(normal.filter((it) => !it.includes("*"))),
    withStar: new RegExp(`(?:${sources.join("|")})$`),
  };
}

/** Tests a normal path against endings. They are indexed on first use. */
function endsInOneOf(endings: () => readonly string[]): (path: string) => boolean {
  let index: ReturnType<typeof indexOf> | undefined;
  return (path) => {
    index ??= indexOf(endings());
    const { literal, withStar } = index;
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1))
      if (literal.has(path.slice(slash + 1))) return true;
    return literal.has(path) || withStar.test(path);
  };
}

const endingsOf = (...kinds: PlaceKind[]): string[] => placesOf(...kinds).map(({ path }) => path);

const isSecretPath = endsInOneOf(() => endingsOf("secret"));
const isSettingsPath = endsInOneOf(() => endingsOf("settings", "shell"));
export const isShellStartup = endsInOneOf(() => endingsOf("shell"));

const isSubmoduleConfig = (path: string): boolean => path.endsWith("/config") && path.includes(".git/modules/");

/** `secret` if all of the file is secret, `settings` if it is known to mix settings and secrets. */
export function fileKind(path: string): FileKind | undefined {
  const normal = normalPath(path);
  const name = baseName(normal);
  if (SSH_KEY.test(name) || (isSecretPath(normal) && !PUBLIC_STORE.test(name))) return "secret";
  return isDotenvName(name) || isSettingsPath(normal) || isSubmoduleConfig(normal) ? "settings" : undefined;
}

const KEY_ENDING = /\.(pem|key|p8|pk8|der|crt|cer|asc|jwk|ovpn|token|secret|secrets)$|[_-](rsa|dsa|ecdsa|ed25519)$/;
const SECRET_WORD =
  /secret|cred|token(?!iz)|passw|service.?account|adminsdk|kubeconfig|(?<![a-z])(auth|sa|(api)?keys?)(?![a-z])/;
const DATA_ENDING = /^\.?[^.]*$|\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)$/;

/** One person's additions to a project's settings, as in `application-local.yml` and `local_settings.py`. */
const PERSONAL_SETTINGS =
  /(?<![a-z])(local|override|private)(?![a-z]).{0,40}\.(json|ya?ml|toml|ini|cfg|conf|properties|xml)$|^(local_settings|settings_local)\.py$/;

/** Google names a downloaded key after the project and the start of the key's id. */
const GOOGLE_KEY = /-[\da-f]{12}\.json$/;

const isKnownName = endsInOneOf(() =>
  endingsOf("secret", "settings", "shell")
    .filter((ending) => !/\/\*(-\*)?(\.\w+)?$/.test(ending))
    .map(baseName),
);

/** Takes a base name, such as `api-token.txt` or `.env`. */
export const nameSaysSecret = (name: string): boolean => saysSecret(normalPath(name));

function saysSecret(normal: string): boolean {
  if (SECRET_WORD.test(normal) && DATA_ENDING.test(normal)) return true;
  return KEY_ENDING.test(normal) || SSH_KEY.test(normal) || GOOGLE_KEY.test(normal) || isDotenvName(normal);
}

/** Also takes the names of settings that often hold one, such as `config.json`. */
export function nameSuggestsSecret(name: string): boolean {
  const normal = normalPath(name);
  return saysSecret(normal) || PERSONAL_SETTINGS.test(normal) || isKnownName(normal);
}

/** Whether a user would know by its name alone that this file must not be committed. */
export function isCredentialName(path: string): boolean {
  const name = baseName(normalPath(path));
  if (/example|sample|template/.test(name)) return false;
  if (isDotenvName(name) || fileKind(path) === "secret" || KEY_ENDING.test(name)) return true;
  return /secret|credential|\.local\.|^\.(npmrc|pypirc)$/.test(name) && nameSuggestsSecret(name);
}

const HISTORY =
  /(^|[._-])[rz]?history($|[._-])|^\.(histfile|lesshst|viminfo|z|xsession-errors)$|^recently-used|\.sw[op]$/i;

/** What the user typed or opened. A password there need not look like one. */
export const isHistory = (name: string): boolean =>
  HISTORY.test(name) && !/\.(z?sh|bash|fish|js|py|lua|vim)$/.test(name);

/** Browsers and the applications built on them keep cookies beside one of these. */
export const marksBrowserProfile = (name: string): boolean =>
  ["Local State", "Cookies", "cookies.sqlite", "logins.json"].includes(name);

/** In `~/.ssh` any other file may be a key, whatever it holds. */
export const isPublicSshFile = (name: string): boolean =>
  /^(config(\.d)?|conf\.d|known_hosts2?|allowed_signers|authorized_keys)$|\.pub$/.test(name);
