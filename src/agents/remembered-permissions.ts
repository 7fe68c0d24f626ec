// An agent may save each "don't ask again" in a settings file of the project, so a change there is an everyday event.
import { asTable, tryJson } from "../base/data";
import { withoutKeys } from "./guard";
import { AGENTS } from "./index";

const SAVED = AGENTS.flatMap((agent) => agent.rememberedPermissions ?? []);

const keysSavedIn = (path: string): readonly string[] | undefined =>
  SAVED.find(({ file }) => path.endsWith(`/${file}`))?.keys;

export const savesPermissionsIn = (path: string): boolean => keysSavedIn(path) !== undefined;

function withoutPermissions(text: string, keys: readonly string[]): string | undefined {
  const settings = tryJson(text);
  if (!settings) return undefined;
  const others = withoutKeys(asTable(settings.permissions), keys);
  const rules = Object.entries(others).filter(([, value]) => String(value) !== "");
  return JSON.stringify({ ...settings, permissions: rules });
}

/** Whether this is such a file, and its two versions differ in remembered permissions alone. */
export function onlyPermissionsDiffer(path: string, before: string, after: string): boolean {
  const keys = keysSavedIn(path);
  if (!keys) return false;
  const rest = withoutPermissions(after, keys);
  return rest !== undefined && rest === withoutPermissions(before, keys);
}
