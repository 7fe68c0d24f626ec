// What the configuration files give away, and who can change them.

import { tilde } from "../../base/host";
import { count } from "../../base/text";
import { assignmentsIn, codeLines } from "../../credentials/shell/startup";
import { secretNamesIn } from "../../policy/detect/classify";
import { findTokens } from "../../policy/detect/tokens";
import { isReference } from "../../policy/detect/value-shape";
import type { Layer } from "../../policy/profile";
import { passed, warned } from "../../report/check";
import { statOf } from "../../system/files";
import type { CheckDefinition } from "../context";

function writtenCredentials({ settings, source }: Layer): string[] {
  const text = settings.init_script ?? "";
  const assigned = new Map([...assignmentsIn(codeLines(text))].filter(([, value]) => !isReference(value)));
  const inScript = secretNamesIn(assigned);
  if (inScript.length === 0 && findTokens(text).length > 0) inScript.push("a token");
  const literals = new Map(Object.entries(settings.env ?? {}).map(([name, value]) => [name, value ?? ""]));
  return [
    ...secretNamesIn(literals).map((name) => source(`env.${name}`)),
    ...inScript.map((name) => `${source("init_script")} holds ${name}`),
  ];
}

export const literals: CheckDefinition = {
  id: "config.literals",
  run({ configuration }) {
    if (configuration.files.length === 0) return undefined;
    const findings = configuration.files.flatMap(({ path, layers }) =>
      [...new Set([...layers.values()].flat().flatMap(writtenCredentials))].map((message) => ({ message, file: path })),
    );
    if (findings.length === 0) return passed("no credential is written in the configuration");
    return warned(
      `${count(findings.length, "credential")} written in the configuration`,
      "Move it to secrets.",
      findings,
    );
  },
};

export const permissions: CheckDefinition = {
  id: "config.permissions",
  run({ host, configuration }) {
    const all = [...configuration.files.map((it) => it.path), ...configuration.bindings.map((it) => it.file)];
    if (all.length === 0 || host.platform === "win32") return undefined;
    const findings = all
      .filter((file) => statOf(file)?.isFile() && (statOf(file)?.mode ?? 0) & 0o022)
      .map((file) => ({ message: tilde(host, file), file }));
    if (findings.length === 0) return passed("only its owner can change the configuration");
    return warned(`others can write ${count(findings.length, "file")}`, "Run chmod go-w on it.", findings);
  },
};
