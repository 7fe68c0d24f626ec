import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../../package.json";
import { printable } from "../../base/text";
import type { DoctorReport } from "../check";
import { toJson } from "../text";
import { fromRoot, type Problem, problemsOf } from "./problems";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT_ID = "%SRCROOT%";

/** Code scanning refuses a result with no location, so with no configuration it points where one would go. */
const STAND_IN = "envgate.toml";

/** In a SARIF message, brackets make a link and braces a placeholder. */
const literal = (text: string): string =>
  printable(text)
    .replace(/\\*[[\]]?/g, (run) => (/[[\]]$/.test(run) ? run.replace(/./g, "\\$&") : run))
    .replace(/[{}]/g, "$&$&");

/** Going through a Buffer replaces a lone surrogate, on which encodeURIComponent throws. */
const encodePath = (path: string): string => Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");

/** Node leaves these raw in a URL, though a URI may not hold them. */
const fileUri = (path: string): string => pathToFileURL(path).href.replace(/[[\]^|]/g, encodeURIComponent);

function locationOf(report: DoctorReport, { file = join(report.root, STAND_IN), line }: Problem) {
  const path = fromRoot(report, file);
  const artifactLocation = path ? { uri: encodePath(path), uriBaseId: ROOT_ID } : { uri: fileUri(file) };
  return { physicalLocation: { artifactLocation, region: { startLine: line || 1 } } };
}

export function toSarif(report: DoctorReport): string {
  const ids = [...new Set(report.checks.map((check) => check.id))];
  const rules = ids.map((id) => ({
    id,
    shortDescription: { text: `envgate doctor: ${id}` },
    properties: { tags: ["security"] },
  }));
  const results = problemsOf(report).map((problem) => ({
    ruleId: problem.check.id,
    ruleIndex: ids.indexOf(problem.check.id),
    level: problem.level,
    message: { text: problem.lines.map(literal).join("\n") },
    locations: [locationOf(report, problem)],
  }));
  const run = {
    tool: { driver: { name: "envgate", version, rules } },
    originalUriBaseIds: { [ROOT_ID]: { uri: fileUri(join(report.root, sep)) } },
    results,
  };
  return `${toJson({ $schema: SCHEMA, version: "2.1.0", runs: [run] })}\n`;
}
