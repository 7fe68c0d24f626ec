import type { Happening } from "../policy/events";

export type AuditEvent = { readonly launch: string } & Happening;
