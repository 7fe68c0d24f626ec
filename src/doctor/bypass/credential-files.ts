// Credentials that a job holds in files: those that variables point at, and those left in the project.
import { relative, sep } from "node:path";
import { type Host, tilde } from "../../base/host";
import { isDotenvName } from "../../policy/detect/dotenv-names";
import { isAllSecret, mayHoldSecret, secretsInFile } from "../../policy/detect/files";
import type { LaunchFacts } from "../../protections/facts";
import { type NamedFile, namedFilesOf } from "../../protections/sandbox/named-files";
import { type Finding, passed, warned } from "../../report/check";
import { MIB, tryReadText } from "../../system/files";
import { askGit } from "../../system/git";
import { type DoctorContext, isIgnored } from "../context";
import { checkOfPlan } from "../define";
import { canSee, findInProject, withLevelAdvice } from "./shared";

export const describeNamedFile = (host: Host, { variable, path }: NamedFile): Finding => ({
  message: `${variable} points at ${tilde(host, path)}, which holds a credential`,
  file: path,
  variable,
});

export const isAccepted = (doctor: DoctorContext, { variable, isGranted }: NamedFile): boolean =>
  isGranted || isIgnored(doctor, variable);

function holdsCredential(path: string): boolean {
  const text = tryReadText(path, MIB);
  return Boolean(text?.trim() && (isAllSecret(path, text) || secretsInFile(path, text).length > 0));
}

/** What git tracks is left out: it is the project's own test data, or already in every clone. */
async function untrackedCredentialFiles({ host, root }: LaunchFacts): Promise<string[]> {
  // bypass.home and bypass.dotenv report the others.
  if (root === host.home) return [];
  const { files } = findInProject(root, (name) => mayHoldSecret(name) && !isDotenvName(name));
  const found = files.filter(holdsCredential);
  if (found.length === 0) return [];
  const tracked = new Set((await askGit(host, root, ["ls-files", "-z"]))?.split("\0"));
  return found.filter((path) => !tracked.has(relative(root, path).replaceAll(sep, "/")));
}

export const credentialFiles = checkOfPlan("bypass.files", async ({ facts }, doctor) => {
  const { host, confinement } = facts;
  const named = namedFilesOf(facts);
  const others = (await untrackedCredentialFiles(facts)).filter((path) => !named.some((it) => it.path === path));
  if (named.length + others.length === 0) return undefined;
  const findings = [
    ...named.filter((it) => !isAccepted(doctor, it)).map((it) => describeNamedFile(host, it)),
    ...others.map((file) => ({ message: `${tilde(host, file)} holds a credential`, file })),
  ].filter(({ file = "" }) => canSee(doctor, file));
  if (findings.length === 0) return passed("it can read no credential file that was not granted or accepted");
  const remedy = confinement
    ? "List them under sandbox.hide, and not under read or write."
    : "Keep them out of this job, or grant one with --pass VARIABLE.";
  return withLevelAdvice(doctor, warned("an agent can read these credential files", remedy, findings));
});
