// Makes a report of checks, and writes it in the format that was asked for.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, UserError } from "../base/errors";
import type { Host } from "../base/host";
import { maskerFor } from "../policy/detect/mask";
import { listFolder, realPathOf, statOf } from "../system/files";
import { write } from "../system/terminal";
import type { Check, DoctorReport, Finding } from "./check";
import { toGithub } from "./formats/github";
import { toJunit } from "./formats/junit";
import type { ReportFormat } from "./formats/names";
import { toSarif } from "./formats/sarif";
import { toJsonReport, toText } from "./formats/text";

export const RENDERERS: Record<ReportFormat, (report: DoctorReport) => string> = {
  text: toText,
  json: toJsonReport,
  sarif: toSarif,
  junit: toJunit,
  github: toGithub,
};

export interface OutputOptions {
  readonly format?: ReportFormat;
  readonly json?: boolean;
  readonly output?: string;
}

type Mask = (text: string) => string;

const maskedFinding = ({ message, file, variable, secret, ...rest }: Finding, mask: Mask): Finding => ({
  message: mask(message),
  file: file && mask(file),
  ...rest,
  variable: variable && mask(variable),
  secret: secret && { ...secret, title: mask(secret.title), keptIn: secret.keptIn.map(mask) },
});

/** Before any format escapes it, which would hide a secret from the mask. */
const masked = (check: Check, mask: Mask): Check => ({
  ...check,
  summary: mask(check.summary),
  remedy: mask(check.remedy),
  findings: check.findings.map((finding) => maskedFinding(finding, mask)),
});

function standInAt(root: string): string {
  const usual = ["envgate.toml", "README.md"].map((name) => join(root, name));
  const others = listFolder(root).map((name) => join(root, name));
  return [...usual, ...others].find((path) => statOf(path)?.isFile()) ?? root;
}

export function reportOf(host: Host, { checks, root, configFile, warningsFail }: Omit<DoctorReport, "standIn">) {
  const mask = maskerFor(host.env);
  const report: DoctorReport = {
    checks: checks.map((check) => masked(check, mask)),
    root: mask(root),
    configFile: configFile && mask(configFile),
    standIn: mask(standInAt(root)),
    warningsFail,
  };
  return report;
}

export function refuseOutputAmong({ output }: OutputOptions, searched: readonly string[]): void {
  const real = output && realPathOf(output);
  if (real && searched.some((path) => realPathOf(path) === real))
    throw new UserError("--output names a file that is to be searched.", "Choose another name for the report.");
}

function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new UserError(`cannot write ${file} (${errorCode(error)}).`, "Choose another place for --output.");
  }
}

/** `text` is for people. Gives false if standard output got another format in its place. */
export function writeReport(report: DoctorReport, options: OutputOptions, text: string): boolean {
  const format = options.json ? "json" : (options.format ?? "text");
  const isText = format === "text" || options.output !== undefined;
  write(1, isText ? text : RENDERERS[format](report));
  if (options.output !== undefined) save(options.output, RENDERERS[format](report));
  return isText;
}
