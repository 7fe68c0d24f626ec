import { isDotenvName } from "../dotenv-names";
import { type FileKind, LOCATIONS } from "./locations";

const endings = (kind: FileKind): RegExp => {
  const all = `${LOCATIONS.home[kind]} ${LOCATIONS.app[kind]}`.split(/\s+/);
  return new RegExp(`(^|/)(${all.join("|").replaceAll(".", "\\.").replaceAll("*", "[^/]*")})$`, "i");
};

export function fileKind(path: string): FileKind | undefined {
  const slashed = path.replaceAll("\\", "/");
  const name = slashed.slice(slashed.lastIndexOf("/") + 1);
  if (endings("secret").test(slashed) || /^(id_(rsa|dsa|ecdsa|ed25519)[^.]*|token)$|\.(kdbx|p12|pfx|jks)$/.test(name))
    return "secret";
  return isDotenvName(name) || slashed.endsWith(".git/config") || endings("settings").test(slashed)
    ? "settings"
    : undefined;
}

export const mayHoldSecret = (name: string): boolean =>
  isDotenvName(name) ||
  /\.(pem|key|p12|pfx|jks|kdbx|tfvars)$|^id_(rsa|dsa|ecdsa|ed25519)|^\.(npmrc|netrc|pypirc)$|(cred|service.?account).*\.json$/.test(
    name,
  );
