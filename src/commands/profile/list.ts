import { tilde } from "../../base/host";
import { bindingStatus } from "../../config/load";
import type { LaunchOptions } from "../../config/options";
import { choose, loadConfiguration, resolveProfile } from "../../launch/profile";
import { BUILT_INS } from "../../policy/built-in-profiles";
import { maskerFor } from "../../policy/detect/mask";
import { hasScript, profileNames } from "../../policy/profile";
import { section } from "../../report/style";
import { fold, print, table, toJson } from "../../report/text";
import { readHost } from "../../system/host";

export async function list(options: LaunchOptions & { json?: boolean }): Promise<void> {
  const host = readHost();
  const configuration = await loadConfiguration(host, options);
  const { definitions, project } = configuration;
  const { name, reason } = choose(host, options, configuration);
  const profiles = profileNames(definitions).map((it) => {
    const profile = resolveProfile({ name: it }, definitions);
    const { description } = profile;
    return { name: it, description, builtIn: BUILT_INS.has(it), effective: it === name, hasScript: hasScript(profile) };
  });
  const bindings = await Promise.all(
    configuration.bindings.map(async (it) => ({
      ...it,
      profile: it.profile ?? null,
      status: await bindingStatus(host, configuration, it),
    })),
  );

  const mask = maskerFor(host.env);
  if (options.json) {
    const file = project ? { path: project.path, approval: project.approval } : null;
    return print([mask(toJson({ version: 1, effective: { name, reason }, profiles, bindings, project: file }))]);
  }
  const missing = profiles.some((it) => it.effective) ? "" : ", which does not exist";
  const approval = project?.approval === "approved" ? "approved" : "not approved: envgate profile trust";
  const bindingRows = bindings.map((it) => [
    it.id,
    it.profile ?? "-",
    it.disabled ? "disabled" : it.status,
    tilde(host, it.path),
  ]);
  const lines = [
    fold(`Effective here: ${name}${missing} (${reason})`, 0),
    ...section(
      "Profiles",
      table(
        profiles.map((it) => [`${it.effective ? "*" : " "} ${it.name}`, it.description]),
        0,
      ),
    ),
    ...section("Bindings", table(bindingRows)),
    ...section("Project file", project ? table([[tilde(host, project.path), approval]]) : []),
  ];
  print(lines.map(mask));
}
