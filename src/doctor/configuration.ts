import { bindingStatus } from "../config/binding-status";
import { childContext } from "../launch/launch";
import { assignmentsIn, codeLines } from "../launch/reloads";
import { classifyAll, holdsSecret } from "../policy/detect/classify";
import { isReference } from "../policy/detect/texture";
import { findTokens } from "../policy/detect/tokens";
import { UserError } from "../policy/errors";
import { expandPath, tilde } from "../policy/host";
import { hasScript, type Layer, type Profile, profileNames, resolveProfile } from "../policy/profile";
import { didYouMean } from "../policy/spelling";
import { type Finding, failed, passed, skipped, warned } from "../report/check";
import { count } from "../report/text";
import { statOf } from "../system/files";
import { findProgram } from "../system/program";
import { findingFrom, ofLaunch } from "./define";
import type { CheckDefinition, Subject } from "./subject";

const files: CheckDefinition = {
  id: "config.files",
  run({ fileErrors, configuration }) {
    const total = configuration.files.length + configuration.bindings.length;
    if (fileErrors.length === 0)
      return passed(total === 0 ? "no configuration; the defaults apply" : `${count(total, "file")} read`);
    const findings = fileErrors.map(({ error, file }) => findingFrom(error.message, file));
    return failed(`${count(findings.length, "file")} cannot be used`, fileErrors[0]?.error.remedy, findings);
  },
};

function resolveAll({ configuration: { definitions } }: Subject): (Profile | UserError)[] {
  return [...definitions.keys()].map((name) => {
    try {
      return resolveProfile({ name }, definitions);
    } catch (error) {
      if (error instanceof UserError) return error;
      throw error;
    }
  });
}

const profiles: CheckDefinition = {
  id: "config.profiles",
  async run(subject) {
    const { host, configuration, launch, profileError, fileErrors, isApproved } = subject;
    const names = profileNames(configuration.definitions);
    const missing = (source: string | undefined, name: string, file: string): Finding =>
      findingFrom(`${source}: there is no profile "${name}".${didYouMean(name, names)}`, file);
    const findings = configuration.files.flatMap(({ choice, path }) =>
      choice && !names.includes(choice.name) ? missing(choice.source, choice.name, path) : [],
    );
    for (const binding of configuration.bindings) {
      const isMissing = !binding.disabled && (await bindingStatus(host, configuration, binding)) === "missing";
      if (isMissing) findings.push(missing(binding.file, binding.profile ?? "", binding.file));
    }
    // The first refusal of an unapproved file is its own check.
    const refusals = launch?.plan.refusals.slice(isApproved ? 0 : 1) ?? [];
    const errors = [profileError, ...resolveAll(subject), ...refusals].filter((it) => it instanceof UserError);
    for (const { message } of errors) if (!findings.some((it) => it.message === message)) findings.push({ message });

    if (findings.length > 0)
      return failed("a profile cannot be used", errors[0]?.remedy ?? "Define it, or name another.", findings);
    return fileErrors.length > 0
      ? skipped("the files must be mended first")
      : passed(`the profile is ${launch?.facts.profile.name}`);
  },
};

const paths: CheckDefinition = {
  id: "config.paths",
  run({ configuration }) {
    const folders = [
      ...configuration.files.flatMap(({ projectsFolder, path }) =>
        projectsFolder ? { folder: projectsFolder, file: path } : [],
      ),
      ...configuration.bindings.filter((it) => !it.disabled).map(({ path, file }) => ({ folder: path, file })),
    ];
    const findings = folders
      .filter(({ folder }) => !statOf(folder)?.isDirectory())
      .map(({ folder, file }) => ({ message: `${file} names ${folder}, which is not a folder`, file }));
    if (findings.length > 0)
      return failed(`${count(findings.length, "folder")} not found`, "Create it, or mend the path.", findings);
    return folders.length > 0 ? passed(`${count(folders.length, "folder")} found`) : undefined;
  },
};

const programs: CheckDefinition = {
  id: "config.programs",
  run(subject) {
    const { host, launch, configuration } = subject;
    const own = { ...host, cwd: configuration.root };
    const wanted = resolveAll(subject).flatMap((profile) => {
      if (profile instanceof UserError || !(hasScript(profile) || profile.sources.has("program"))) return [];
      return { word: profile.program, role: `the program of profile ${profile.name}`, context: own };
    });
    for (const [name, { command }] of Object.entries(launch?.facts.profile.secrets ?? {})) {
      const word = command?.[0]?.startsWith("~") ? expandPath(host, command[0], own.cwd) : command?.[0];
      if (word) wanted.push({ word, role: `the source of ${name}`, context: own });
    }
    const word = launch?.facts.command[0];
    const isPathUnknown = launch && hasScript(launch.facts.profile) && !launch.facts.exports;
    if (launch && word && !isPathUnknown)
      wanted.push({ word, role: "the command", context: childContext(launch.facts, launch.plan) });

    const findings = wanted
      .filter((it) => !findProgram(it.word, it.context))
      .map((it) => ({ message: `${it.word}, ${it.role}` }));
    if (findings.length > 0)
      return failed(`${count(findings.length, "program")} not found`, "Install it, or give its full path.", findings);
    return wanted.length > 0 ? passed(`${count(wanted.length, "program")} found`) : undefined;
  },
};

const script = ofLaunch(
  "config.script",
  ({ facts }, { scriptError, isApproved }) => {
    if (scriptError) return failed(scriptError.message, scriptError.remedy);
    return isApproved
      ? passed(`init_script exports ${count(facts.exports?.values.size ?? 0, "variable")}`)
      : skipped("it is not run until it is approved");
  },
  ({ launch }) => launch !== undefined && hasScript(launch.facts.profile),
);

const approval: CheckDefinition = {
  id: "config.approval",
  run({ host, configuration: { project, vanished }, isApproved }) {
    if (vanished)
      return warned(`${tilde(host, vanished)} was approved and is gone`, "Restore it, or run: envgate profile untrust");
    if (!project) return undefined;
    const file = tilde(host, project.path);
    if (isApproved) return passed(`${file} is approved`);
    const findings = [{ message: "judged as written, with nothing run from it", file: project.path }];
    return warned(`${file} is not approved`, "Run envgate profile trust; in CI, name it with --config.", findings);
  },
};

function writtenCredentials({ settings, source }: Layer): string[] {
  const text = settings.init_script ?? "";
  const assigned = new Map([...assignmentsIn(codeLines(text))].filter(([, value]) => !isReference(value)));
  const secretsIn = (variables: Map<string, string>): string[] =>
    [...classifyAll(variables)].filter(([, it]) => holdsSecret(it)).map(([name]) => name);
  const inScript = secretsIn(assigned);
  if (inScript.length === 0 && findTokens(text).length > 0) inScript.push("a token");
  const literals = new Map(Object.entries(settings.env ?? {}).map(([name, value]) => [name, value ?? ""]));
  return [
    ...secretsIn(literals).map((name) => source(`env.${name}`)),
    ...inScript.map((name) => `${source("init_script")} holds ${name}`),
  ];
}

const literals: CheckDefinition = {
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

const permissions: CheckDefinition = {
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

export const CONFIGURATION_CHECKS = [files, profiles, paths, programs, script, approval, literals, permissions];
