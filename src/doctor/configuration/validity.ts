// Whether `run` could use the configuration.

import { UserError } from "../../base/errors";
import { tilde } from "../../base/host";
import { didYouMean } from "../../base/spelling";
import { count } from "../../base/text";
import { bindingStatus } from "../../config/load";
import { resolveProfile } from "../../launch/profile";
import { hasScript, type Profile, profileNames } from "../../policy/profile";
import { type Finding, failed, passed, skipped, warned } from "../../report/check";
import { asValue, type CheckDefinition, type DoctorContext } from "../context";
import { checkOfPlan, findingFrom } from "../define";

export const files: CheckDefinition = {
  id: "config.files",
  run({ fileErrors, configuration }) {
    const total = configuration.files.length + configuration.bindings.length;
    if (fileErrors.length === 0)
      return passed(total === 0 ? "no configuration; the defaults apply" : `${count(total, "file")} read`);
    const findings = fileErrors.map(({ error, file }) => findingFrom(error.message, file));
    return failed(`${count(findings.length, "file")} cannot be used`, fileErrors[0]?.error.remedy, findings);
  },
};

export function resolveAll({ configuration: { definitions } }: DoctorContext): (Profile | UserError)[] {
  return [...definitions.keys()].map((name) => {
    try {
      return resolveProfile({ name }, definitions);
    } catch (error) {
      return asValue(error);
    }
  });
}

export const profiles: CheckDefinition = {
  id: "config.profiles",
  async run(doctor) {
    const { host, configuration, launch, profileError, fileErrors, isApproved } = doctor;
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
    const errors = [profileError, ...resolveAll(doctor), ...refusals].filter((it) => it instanceof UserError);
    for (const { message } of errors) if (!findings.some((it) => it.message === message)) findings.push({ message });

    if (findings.length > 0)
      return failed("a profile cannot be used", errors[0]?.remedy ?? "Define it, or name another.", findings);
    return fileErrors.length > 0
      ? skipped("the files must be mended first")
      : passed(`the profile is ${launch?.facts.profile.name}`);
  },
};

export const script = checkOfPlan(
  "config.script",
  ({ facts }, { scriptError, isApproved }) => {
    if (scriptError) return failed(scriptError.message, scriptError.remedy);
    return isApproved
      ? passed(`init_script exports ${count(facts.exports?.values.size ?? 0, "variable")}`)
      : skipped("it is not run until it is approved");
  },
  ({ launch }) => launch !== undefined && hasScript(launch.facts.profile),
);

export const approval: CheckDefinition = {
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
