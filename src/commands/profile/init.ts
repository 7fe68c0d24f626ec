import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { approve } from "../../config/approvals";
import { loadConfiguration } from "../../config/load";
import { findProjectFile, PROJECT_FILE } from "../../config/project";
import { projectTemplate } from "../../config/template";
import { choose } from "../../launch/gather";
import { errorCode, UserError } from "../../policy/errors";
import { print, printable } from "../../report/text";
import { readHost } from "../../system/host";

export async function init(): Promise<void> {
  const host = readHost();
  const existing = findProjectFile(host).file;
  if (existing) throw new UserError(`${existing} already exists.`, "Edit it, then run: envgate profile trust");
  const configuration = await loadConfiguration(host, {});
  const { root, choices } = configuration;
  const path = join(root, PROJECT_FILE);
  const { text, found } = projectTemplate(host, root, choices[0]?.name ?? "default");
  try {
    writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    throw new UserError(`cannot create ${path} (${errorCode(error)}).`, "Check that you may write there.");
  }
  // Its script sources the project's files, so an agent must not be able to approve it.
  const { marker } = choose(host, {}, configuration);
  if (!marker) approve(host, path, Buffer.from(text));
  print([
    printable(
      `Wrote ${marker ? "" : "and approved "}${path}${found.length > 0 ? `, for ${found.join(" and ")}` : ""}.`,
    ),
    marker ? "Approve it from your own terminal: envgate profile trust" : "Next: envgate run -- claude",
  ]);
}
