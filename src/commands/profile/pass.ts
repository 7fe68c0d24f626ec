import { toUserError, UserError } from "../../base/errors";
import { isGlob } from "../../base/glob";
import { getVariable, type Host, tilde } from "../../base/host";
import { printable } from "../../base/text";
import { withGrant } from "../../config/grant";
import { type LaunchOptions, namesIn } from "../../config/options";
import { loadConfiguration, selectProfile, unapproved } from "../../launch/profile";
import { classify } from "../../policy/detect/classify";
import { maskerFor } from "../../policy/detect/mask";
import { type Profile, sourceOf } from "../../policy/profile";
import { print } from "../../report/text";
import { readBytes, realPathOf, statOf, writeAtomically } from "../../system/files";
import { readHost } from "../../system/host";
import { lock, unlock } from "../../system/lock";
import { warn } from "../../system/messages";
import { decodeText, encodeLike } from "../../system/text";
import { refuseInsideAgent } from "../approval";

export function checkGrant(host: Host, profile: Profile, name: string): void {
  if (maskerFor(host.env)(name) !== name) throw new UserError("that is a secret's value.", "Give its name, with no $.");
  const kind = classify(name, getVariable(host, name) ?? "a-supposed-value").class;
  if (kind === "own") throw new UserError(`${name} is never passed.`, "It is the launcher's own credential.");
  if (profile.drop.includes(name)) {
    throw new UserError(
      `${sourceOf(profile, `drop.${name}`)} drops ${name}, and would win.`,
      "Take it out of drop first.",
    );
  }
  if (kind === "admin") warn(`${name} is an admin credential.`);
  if (isGlob(name)) warn(`${name} is a glob, and so passes no credential.`);
}

/** Holds a lock from the read to the write, or of two grants made at once only the later would be kept. */
function saveGrant(userPath: string, profile: string, names: readonly string[]): void {
  const file = realPathOf(userPath) ?? userPath;
  const lockFile = `${file}.lock`;
  try {
    lock(lockFile, userPath);
  } catch (error) {
    throw toUserError(error, `cannot write ${file}`, "Check its folder's permissions and free space.");
  }
  try {
    const bytes = readBytes(file) ?? Buffer.alloc(0);
    const edited = withGrant(decodeText(bytes), profile, names);
    if (edited === undefined) throw new UserError(`cannot edit ${userPath} safely.`, "Add the names to pass by hand.");
    writeAtomically(file, encodeLike(bytes, edited), statOf(file)?.mode);
  } finally {
    unlock(lockFile);
  }
}

export async function pass(words: string[], options: LaunchOptions): Promise<void> {
  const host = readHost();
  const { profile, marker, configuration } = selectProfile(host, options, await loadConfiguration(host, options));
  const { project, userPath } = configuration;
  refuseInsideAgent(marker, "profile pass");
  if (options.agentConfig) throw new UserError("a WebCodex file has no pass.", "Use --pass with envgate run.");
  // An unapproved file must not choose which profile gets the grant.
  if (project && project.approval !== "approved") throw unapproved(project);
  const asked = [...new Set(namesIn(words, "profile pass"))];
  for (const name of asked) checkGrant(host, profile, name);

  const names = asked.filter((name) => !sourceOf(profile, `pass.${name}`).startsWith(`${userPath}:`));
  if (names.length > 0) saveGrant(userPath, profile.name, names);
  const state = names.length > 0 ? "now" : "already";
  print([printable(`Profile ${profile.name} ${state} passes ${asked.join(", ")} (${tilde(host, userPath)}).`)]);
}
