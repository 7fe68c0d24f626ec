// The files of a log.
import { join } from "node:path";

export const ACTIVE_NAME = "audit.jsonl";

/** What errors about the lock call the log. */
export const LOG_NAME = "the audit log";

export const auditFolder = (stateFolder: string): string => join(stateFolder, "audit");
export const activeFile = (folder: string): string => `${folder}/${ACTIVE_NAME}`;
export const headFile = (folder: string): string => `${folder}/head`;
export const lockFile = (folder: string): string => `${folder}/lock`;
export const breakFile = (folder: string): string => `${folder}/broken`;

/** Beside the folder, so that deleting all of it shows too. */
export const startedMarkerFile = (folder: string): string => `${folder}.started`;

/** A rotated file is named for its first record. */
export const rotatedName = (first: number): string => `audit-${String(first).padStart(12, "0")}.jsonl`;

/** NaN for any other file. */
export const firstRecordIn = (name: string): number => Number(/^audit-(\d{12})\.jsonl$/.exec(name)?.[1]);
