// What the audit log is told. No field can hold a value, an argument, a command's text or a query.
import type { Level } from "../policy/withheld-record";

interface ToolCall {
  readonly id: number;
  readonly server: string;
  readonly tool: string;
  readonly origin: string | null;
}

export type AuditEvent =
  | {
      readonly event: "launch";
      readonly profile: string;
      readonly level: Level;
      readonly agent: string | null;
      readonly folder: string;
      readonly program: string;
      readonly passed: string[];
      readonly brokered: string[];
      readonly withheld: string[];
      /** A hash of the profile. Protections add further fields. */
      readonly policy: string;
    }
  | { readonly event: "exit"; readonly code: number | null; readonly signal: string | null }
  | {
      readonly event: "scan";
      readonly verdict: "allow" | "warn" | "block" | "failed";
      readonly rules: string[];
      readonly ran: boolean;
    }
  | { readonly event: "request"; readonly id: number; readonly route: string }
  | {
      readonly event: "response";
      readonly id: number;
      readonly route: string;
      readonly status: number;
      readonly ms: number;
    }
  | { readonly event: "mask"; readonly id: number; readonly names: string[]; readonly shapes: string[] }
  | {
      readonly event: "allow";
      /** Null for every project. */
      readonly folder: string | null;
      readonly names: string[];
      readonly removed: boolean;
      readonly write: boolean;
    }
  | { readonly event: "restore"; readonly file: string; readonly names: string[] }
  | { readonly event: "host"; readonly host: string; readonly allowed: boolean }
  | {
      readonly event: "grant";
      readonly name: string;
      readonly host: string;
      readonly method: string;
      readonly allowed: boolean;
    }
  | {
      readonly event: "keep";
      readonly action: "kept" | "discarded";
      readonly folder: string;
      readonly files: number;
      /** The first of the files and folders that `keep` lists. */
      readonly paths: string[];
    }
  | { readonly event: "unlogged"; readonly what: string; readonly count: number }
  | ({ readonly event: "call" } & ToolCall)
  | ({ readonly event: "result"; readonly outcome: string; readonly ms: number } & ToolCall);

export interface Recorder {
  /** Call it before the effect. It throws if the effect must not happen unlogged. */
  attempt(event: AuditEvent): void;
  /** For what has already happened. It never throws. */
  note(event: AuditEvent): void;
}
