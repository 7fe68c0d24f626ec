import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../../package.json";
import { printable } from "../../base/text";
import { sha256 } from "../../system/hash";
import type { DoctorReport } from "../check";
import { toJson } from "../text";
import { acceptedIn, fromRoot, type Problem, problemsOf } from "./problems";
import { ruleText } from "./rules";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT_ID = "%SRCROOT%";

/** In a SARIF message, brackets make a link and braces a placeholder. */
const literal = (text: string): string =>
  printable(text)
    .replace(/\\*[[\]]?/g, (run) => (/[[\]]$/.test(run) ? run.replace(/./g, "\\$&") : run))
    .replace(/[{}]/g, "$&$&");

/** Going through a Buffer replaces a lone surrogate, on which encodeURIComponent throws. */
const encodePath = (path: string): string => Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");

/** Node leaves these raw in a URL, though a URI may not hold them. */
const fileUri = (path: string): string => pathToFileURL(path).href.replace(/[[\]^|]/g, encodeURIComponent);

/** Code scanning refuses a result with no location. */
function locationOf(report: DoctorReport, { file = report.standIn, line }: Problem) {
  const path = fromRoot(report, file);
  const artifactLocation = path ? { uri: encodePath(path), uriBaseId: ROOT_ID } : { uri: fileUri(file) };
  // A finding has no columns, and code scanning wants all four numbers.
  const region = { startLine: line || 1, startColumn: 1, endLine: line || 1, endColumn: 2 };
  return { physicalLocation: { artifactLocation, region } };
}

function ruleOf(id: string) {
  const { title, help, severity } = ruleText(id);
  return {
    id,
    shortDescription: { text: title },
    fullDescription: { text: `${title}. Reported by the check ${id} of envgate doctor.` },
    help: { text: `${help} envgate's docs/doctor.md describes each check.` },
    properties: severity ? { tags: ["security"], "security-severity": severity } : {},
  };
}

/** Identifies an alert from run to run, so it leaves out line numbers and the folders that a runner names anew. */
function fingerprints(report: DoctorReport): (problem: Problem) => string {
  const seen = new Map<string, number>();
  return ({ check, finding }) => {
    const file = finding?.file && fromRoot(report, finding.file);
    const hash = sha256(JSON.stringify([check.id, file, finding?.variable])).slice(0, 16);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return `${hash}:${seen.get(hash)}`;
  };
}

export function toSarif(report: DoctorReport): string {
  const ids = [...new Set(report.checks.map((check) => check.id))];
  const rules = ids.map(ruleOf);
  const fingerprintOf = fingerprints(report);
  const results = problemsOf(report).map((problem) => ({
    ruleId: problem.check.id,
    ruleIndex: ids.indexOf(problem.check.id),
    level: problem.level,
    message: { text: problem.lines.map(literal).join("\n") },
    locations: [locationOf(report, problem)],
    partialFingerprints: { primaryLocationLineHash: fingerprintOf(problem) },
  }));
  const notes = acceptedIn(report).map((text) => ({ level: "note", message: { text: literal(text) } }));
  const run = {
    tool: { driver: { name: "envgate", version, rules } },
    originalUriBaseIds: { [ROOT_ID]: { uri: fileUri(join(report.root, sep)) } },
    invocations: [{ executionSuccessful: true, toolConfigurationNotifications: notes }],
    results,
  };
  return `${toJson({ $schema: SCHEMA, version: "2.1.0", runs: [run] })}\n`;
}
