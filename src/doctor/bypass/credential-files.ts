// Credentials that a job holds in files: those that variables point at, and those left in the project.
import { basename, dirname } from "node:path";
import { type Host, tilde } from "../../base/host";
import type { CredentialFile } from "../../credentials/file";
import { Inventory } from "../../credentials/inventory";
import { isDotenvFile } from "../../credentials/project";
import type { LaunchFacts } from "../../protections/facts";
import { type NamedFile, namedFilesOf } from "../../protections/sandbox/granted-files";
import { type Finding, passed, warned } from "../../report/check";
import { statOf } from "../../system/files";
import { type DoctorContext, isIgnored } from "../context";
import { checkOfPlan } from "../define";
import { canSee, withLevelAdvice } from "./shared";

export const describeNamedFile = (host: Host, { variable, path }: NamedFile): Finding => ({
  message: `${variable} points at ${tilde(host, path)}, which holds a credential`,
  file: path,
  variable,
});

export const isAccepted = (doctor: DoctorContext, { variable, isGranted }: NamedFile): boolean =>
  isGranted || isIgnored(doctor, variable);

/** What is as committed is left out: it is the project's own test data, or already in every clone. */
async function projectFiles(facts: LaunchFacts): Promise<CredentialFile[]> {
  // bypass.home, bypass.dotenv and bypass.git report the others.
  if (facts.root === facts.host.home) return [];
  const { files } = await new Inventory(facts).project({ roots: [facts.root] });
  return files.filter(
    (it) => !it.isCommitted && !isDotenvFile(it) && basename(dirname(it.path)) !== ".git" && statOf(it.real)?.size,
  );
}

export const credentialFiles = checkOfPlan("bypass.files", async ({ facts }, doctor) => {
  const { host, confinement } = facts;
  const named = namedFilesOf(facts);
  const others = (await projectFiles(facts)).filter(({ real }) => !named.some((it) => it.real === real));
  if (named.length + others.length === 0) return undefined;
  const findings = [
    ...named.filter((it) => !isAccepted(doctor, it)).map((it) => describeNamedFile(host, it)),
    ...others.map(({ path, verdict }) => ({
      message: `${tilde(host, path)} ${verdict === "unsearchable" ? "cannot be searched, and may hold" : "holds"} a credential`,
      file: path,
    })),
  ].filter(({ file = "" }) => canSee(doctor, file));
  if (findings.length === 0) return passed("it can read no credential file that was not granted or accepted");
  const remedy = confinement
    ? "List them under sandbox.hide, and not under read or write."
    : "Keep them out of this job, or grant one with --pass VARIABLE.";
  return withLevelAdvice(doctor, warned("an agent can read these credential files", remedy, findings));
});
