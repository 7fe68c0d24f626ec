import { join } from "node:path";
import type { Host } from "../base/host";
import { profileNames } from "../policy/profile";
import type { Binding } from "./bindings";
import { type Configuration, readProjectFile } from "./load";
import { PROJECT_FILE } from "./project";

/** Whether a binding's profile exists, which it may in the bound project's own file. */
export async function bindingStatus(
  host: Host,
  { definitions, settings }: Configuration,
  { profile, path }: Binding,
): Promise<"configured" | "missing" | "not configured"> {
  if (profile === undefined) return "not configured";
  if (profileNames(definitions).includes(profile)) return "configured";
  const project = await readProjectFile(host, join(path, PROJECT_FILE), settings).catch(() => undefined);
  return project?.layers.has(profile) ? "configured" : "missing";
}
