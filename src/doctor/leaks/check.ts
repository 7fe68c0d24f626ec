import { expandPath, type Host, isWithin } from "../../base/host";
import { count, listOf } from "../../base/text";
import { type Finding, failed, passed, type Verdict, warned } from "../../report/check";
import { withProgress } from "../../report/progress";
import { realPathOf, statOf } from "../../system/files";
import { type DoctorContext, isIgnored } from "../context";
import { FileSearch } from "./file-search";
import { Searcher } from "./searcher";
import { type Target, targetsWithFiles } from "./targets";

const sizeOf = (bytes: number): string => (bytes < 1e6 ? count(bytes, "byte") : `${(bytes / 1e6).toFixed(1)} MB`);

/** Leaves out the paths that another one covers, so that no file is reported twice. */
function outermost(host: Host, paths: readonly string[]): string[] {
  const byRealPath = new Map(paths.map((path) => [realPathOf(path) ?? path, path]));
  const folders = [...byRealPath.keys()].filter((path) => statOf(path)?.isDirectory());
  return [...byRealPath]
    .filter(([real]) => !folders.some((folder) => folder !== real && isWithin(host, folder, real)))
    .map(([, path]) => path);
}

/** A credential file goes by its name in the report, and that name may hold a secret in any spelling. */
function withMaskedNames(host: Host, targets: Target[]): Target[] {
  const isFileName = ({ file, variable }: Target): boolean => file !== undefined && !host.env.has(variable);
  if (!targets.some(isFileName)) return targets;
  const searcher = new Searcher(targets);
  const holdsSecret = (target: Target): boolean => isFileName(target) && searcher.variablesIn(target.variable).size > 0;
  return targets.map((target) => (holdsSecret(target) ? { ...target, variable: "[secret]" } : target));
}

function verdictOf(search: FileSearch, credentials: number, missing: Finding[], unsought: Finding[]): Verdict {
  const { leaks, gaps, files, bytes } = search;
  const findings = [...leaks.list(), ...missing, ...unsought, ...gaps.list()];
  if (leaks.total > 0) {
    const remedy = "Rotate each credential, then delete these files or keep them from being published.";
    return failed(`found the value of ${listOf([...leaks.variables], 3)}`, remedy, findings);
  }
  if (missing.length > 0) {
    const remedy = "Check the paths after --leaks, and that the step which writes them has run.";
    return failed(`${count(missing.length, "path")} to search could not be found`, remedy, findings);
  }
  const remedy =
    "Unpack what could not be opened, and name what links point to; --ignore NAME accepts a value that cannot be sought.";
  if (files === 0 && gaps.total > 0) return failed("no file could be searched", "Name readable files.", findings);
  if (files === 0) return warned("there was no file to search", "Check the paths after --leaks.", findings);
  const summary = `no trace of ${count(credentials, "credential")} in ${count(files, "file")} (${sizeOf(bytes)})`;
  const left = gaps.total + unsought.length;
  return left > 0 ? warned(`${summary}, but ${count(left, "item")} not searched`, remedy, findings) : passed(summary);
}

/** Searches files and folders for the values of the present credentials. */
export async function checkArtefacts(doctor: DoctorContext, paths: readonly string[]): Promise<Verdict> {
  const { host, launch } = doctor;
  const all = withMaskedNames(host, targetsWithFiles(host, launch?.facts));
  const targets = all.filter(({ variable }) => !isIgnored(doctor, variable));
  const unsought = targets.flatMap(({ variable, gap }) =>
    gap ? [{ message: `${variable} was not fully searched for: ${gap}`, variable }] : [],
  );
  const wanted = new Set(targets.filter(({ texts }) => texts.length > 0).map(({ variable }) => variable));
  if (wanted.size === 0) {
    const remedy = "Run this where the credentials are set: in CI, give this step the job's secrets.";
    return failed("there is no credential to search for", remedy, unsought);
  }

  const searcher = new Searcher(all);
  // An empty path is usually an unset variable, and must not mean the working directory.
  const roots = paths.map((path) => path && expandPath(host, path, host.cwd));
  const missing = roots
    .filter((root) => !statOf(root))
    .map((root) => ({ message: `${searcher.maskPath(root) || "an empty path"} does not exist or cannot be reached` }));
  const search = new FileSearch(host, searcher, targets);
  await withProgress(
    () => `searched ${sizeOf(search.bytes)} in ${count(search.files, "file")}`,
    () => search.search(outermost(host, roots.filter(statOf))),
  );
  return verdictOf(search, wanted.size, missing, unsought);
}
