// Which requests may use a registry's token.
import type { Route } from "../../../bound-secret";
import { isRead, plainPath, UNCLEAR_PATH } from "../request-path";

/** As in `lib/-/lib-1.0.0.tgz`. GitLab serves a repository's files and archives below `/-/` too. */
const TARBALL = /\/([^/]+)\/-\/(@[^/]+\/)?\1-[^/]+\.tgz$/;

/** Matched against the path as it is sent, since an escaped slash can be part of a file's name. */
const AUDIT = /\/-\/npm\/v1\/security\/(audits(\/quick)?|advisories\/bulk)$/;

const NPM_ACCOUNT = /(^|\/)-\/(npm\/v1\/(tokens|user|hooks|oidc)|user|v1\/(login|done))($|[/.])/;

/** Artifactory answers these reads with a token. */
const ARTIFACTORY_ACCOUNT = /(^|\/)(api\/(security|npm\/([^/]+\/)?auth)|access\/api)($|\/)/;

/** `base` is the registry's path at its host, as `plainPath` spells it. The host may serve much else. */
export function npmRefusal({ method, url }: Route, base: string): string | undefined {
  const path = plainPath(url);
  if (path === undefined) return UNCLEAR_PATH;
  if (NPM_ACCOUNT.test(path) || ARTIFACTORY_ACCOUNT.test(path)) return "the npm grant refuses the token routes";
  const isInRegistry = base === "" || `${path}/`.startsWith(`${base}/`);
  // GitLab keeps tarballs outside the registry's path.
  if (!isInRegistry && !TARBALL.test(path)) return "the npm grant covers only the registry's own path";
  const isAudit = method === "POST" && AUDIT.test(url.pathname);
  const hasPackage = path.slice(base.length, path.lastIndexOf("-/npm/v1/")).includes("/-");
  return isRead(method) || (isAudit && !hasPackage) ? undefined : "the npm grant allows only installing and auditing";
}
