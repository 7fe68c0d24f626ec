import type { CheckDefinition } from "./subject";

export const auditCheck: CheckDefinition = { id: "audit.chain", run: () => undefined };
