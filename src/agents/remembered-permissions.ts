// An agent may save each "don't ask again" in a settings file of the project, so a change there is an everyday event.
import { AGENTS } from "./index";

export const rememberedPermissionFiles = [...new Set(AGENTS.flatMap((agent) => agent.permissionsFile ?? []))];

export const savesPermissionsIn = (path: string): boolean =>
  rememberedPermissionFiles.some((file) => path.endsWith(`/${file}`));
