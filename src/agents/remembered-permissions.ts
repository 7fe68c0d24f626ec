// Claude saves each "don't ask again" in a settings file of the project, so a change there is an everyday event.
import { asTable, tryJson } from "../base/data";

export const savesPermissionsIn = (path: string): boolean => path.endsWith("/.claude/settings.local.json");

function withoutPermissions(text: string): string | undefined {
  const settings = tryJson(text);
  if (!settings) return undefined;
  const { allow: _allow, additionalDirectories: _folders, ...permissions } = asTable(settings.permissions);
  const rules = Object.entries(permissions).filter(([, value]) => String(value) !== "");
  return JSON.stringify({ ...settings, permissions: rules });
}

/** Whether two versions of that file differ in remembered permissions alone. */
export function onlyPermissionsDiffer(before: string, after: string): boolean {
  const rest = withoutPermissions(after);
  return rest !== undefined && rest === withoutPermissions(before);
}
