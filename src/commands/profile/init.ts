import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, UserError } from "../../base/errors";
import { isWithin } from "../../base/host";
import { printable } from "../../base/text";
import { approve } from "../../config/approvals";
import { findProjectFile, PROJECT_FILE, repositoryRoot } from "../../config/project";
import { projectTemplate } from "../../config/template";
import { agentMarker, loadConfiguration } from "../../launch/profile";
import { print } from "../../report/text";
import { readHost } from "../../system/host";

export async function init(): Promise<void> {
  const host = readHost();
  const existing = findProjectFile(host).file;
  if (existing) throw new UserError(`${existing} already exists.`, "Edit it, then run: envgate profile trust");
  const configuration = await loadConfiguration(host, {});
  const [current] = configuration.choices;
  const isBound = configuration.bindings.some(({ file }) => file === current?.source);
  // A script runs in the bound folder, but the file is looked for no higher than the repository's root.
  const repository = repositoryRoot(host);
  const root = repository && !isWithin(host, repository, configuration.root) ? repository : configuration.root;
  const path = join(root, PROJECT_FILE);
  const { text, found } = projectTemplate(host, configuration.root, current?.name ?? "default", isBound);
  try {
    writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    throw new UserError(`cannot create ${path} (${errorCode(error)}).`, "Check that you may write there.");
  }
  // Its script sources the project's files, so an agent must not be able to approve it.
  const marker = agentMarker(host);
  if (!marker) approve(host, path, Buffer.from(text));
  print([
    printable(
      `Wrote ${marker ? "" : "and approved "}${path}${found.length > 0 ? `, for ${found.join(" and ")}` : ""}.`,
    ),
    marker ? "Approve it from your own terminal: envgate profile trust" : "Next: envgate run -- claude",
  ]);
}
