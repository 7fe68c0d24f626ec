import { join } from "node:path";
import { stateFolder } from "../../config/locations";
import type { Host } from "../../policy/host";

export const auditFolder = (host: Host): string => join(stateFolder(host), "audit");
