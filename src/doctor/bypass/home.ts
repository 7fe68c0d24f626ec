import { tilde } from "../../base/host";
import { listOf } from "../../base/text";
import { isAllSecret, secretsInFile } from "../../policy/detect/files";
import { AGENT_SIGN_INS } from "../../policy/detect/files/locations";
import { isShellStartup, normalPath } from "../../policy/detect/files/names";
import { passed, warned } from "../../report/check";
import { knownCredentialFiles } from "../../system/credential-files";
import { decodeText, MIB, readHead, statOf } from "../../system/files";
import { checkOfPlan } from "../define";
import { canSee, withLevelAdvice } from "./shared";

/** Files that set up a login count even without its secret, as a kubeconfig that runs a program for its token does. */
const LOGINS: readonly (readonly [path: RegExp, content: RegExp])[] = [
  [/\/\.ssh\/id_[^/]*$/, /\S/],
  [/\/\.ssh\/[^/]*$/, /PRIVATE KEY/],
  [/\/\.pypirc$/, /password/],
  [/\/\.docker\/config\.json$/, /"(auth|identitytoken)"\s*:/],
  [/\/\.kube\/config$/, /token|client-key|password/],
  [/\/gh\/hosts\.yml$/, /oauth_token/],
];

/** bypass.shell and bypass.subscription report these. */
const hasOwnCheck = (path: string): boolean =>
  isShellStartup(path) || AGENT_SIGN_INS.some((name) => path.endsWith(name));

function holdsCredential(path: string): boolean {
  const text = decodeText(readHead(path, MIB));
  if (text.trim() === "") return false;
  if (LOGINS.some(([name, content]) => name.test(normalPath(path)) && content.test(text))) return true;
  return isAllSecret(path, text) || secretsInFile(path, text).length > 0;
}

export const home = checkOfPlan("bypass.home", ({ facts: { host, confinement } }, doctor) => {
  const found = knownCredentialFiles(host)
    .filter((path) => statOf(path)?.isFile() && !hasOwnCheck(normalPath(path)))
    .filter((path) => canSee(doctor, path) && holdsCredential(path))
    .map((path) => tilde(host, path));
  if (found.length === 0) return passed("it can read no known credential file in the home");
  const remedy = confinement
    ? "List them under sandbox.hide, and not under read or write."
    : "The filter covers variables only.";
  return withLevelAdvice(doctor, warned(`an agent can read ${listOf(found)}`, remedy));
});
