// Whether the folders and programs that the configuration names exist.

import { UserError } from "../../base/errors";
import { expandPath } from "../../base/host";
import { count } from "../../base/text";
import { hasScript } from "../../policy/profile";
import { childHost } from "../../protections/facts";
import { failed, passed } from "../../report/check";
import { statOf } from "../../system/files";
import { findProgram } from "../../system/program";
import type { CheckDefinition } from "../context";

import { resolveAll } from "./validity";

export const paths: CheckDefinition = {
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

export const programs: CheckDefinition = {
  id: "config.programs",
  run(doctor) {
    const { host, launch, configuration } = doctor;
    const own = { ...host, cwd: configuration.root };
    const wanted = resolveAll(doctor).flatMap((profile) => {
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
      wanted.push({ word, role: "the command", context: childHost(host, launch.plan.env) });

    const findings = wanted
      .filter((it) => !findProgram(it.word, it.context))
      .map((it) => ({ message: `${it.word}, ${it.role}` }));
    if (findings.length > 0)
      return failed(`${count(findings.length, "program")} not found`, "Install it, or give its full path.", findings);
    return wanted.length > 0 ? passed(`${count(wanted.length, "program")} found`) : undefined;
  },
};
