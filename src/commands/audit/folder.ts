import { join } from "node:path";
import type { Host } from "../../base/host";
import { stateFolder } from "../../config/locations";

export const auditFolder = (host: Host): string => join(stateFolder(host), "audit");
