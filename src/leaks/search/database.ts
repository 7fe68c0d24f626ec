// Reads SQLite files. A long value is spread over pages there, so a search of the bytes alone would miss secrets.
import { copyFileSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Database, SQLiteValue } from "node-sqlite3-wasm";
import { sqlite } from "../../base/lazy-libraries";
import { readHead, realPathOf, statOf } from "../../system/files";

const SIGNATURE = "SQLite format 3\0";
const BATCH_BYTES = 2 ** 18;
const TIME_COLUMN = /^(ts|time|timestamp|time_created|created_at\w*)$/;

export const startsLikeDatabase = (head: Buffer): boolean => head.toString("latin1", 0, SIGNATURE.length) === SIGNATURE;

export const isDatabase = (path: string): boolean => startsLikeDatabase(readHead(path, SIGNATURE.length));

/** The database that a write-ahead log, its index or a journal belongs to. */
export function databaseOf(path: string): string | undefined {
  const database = path.replace(/-(wal|shm|journal)$/, "");
  return database !== path && isDatabase(database) ? database : undefined;
}

/** Some agents keep their sign-in beside their conversations. It belongs there, and must not be replaced. */
export const isSignInTable = (name: string): boolean => /auth(?!or)|account|credential|secret|enrol/i.test(name);

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export function openDatabase(path: string, readOnly = false): Database {
  const database = new (sqlite().Database)(path, { readOnly, fileMustExist: true });
  // This build has no shared memory, without which it reads a write-ahead log only in this mode.
  database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA foreign_keys = OFF; PRAGMA trusted_schema = OFF");
  return database;
}

/** The library locks a file by making a folder beside it, so it is given links in a folder of envgate's own. */
export async function readingDatabase<Result>(path: string, read: (database: Database) => Promise<Result>) {
  const folder = mkdtempSync(join(tmpdir(), "envgate-"));
  // Windows lets few users make a link.
  const mirror = process.platform === "win32" ? copyFileSync : symlinkSync;
  const real = realPathOf(path) ?? resolve(path);
  let database: Database | undefined;
  try {
    for (const ending of ["", "-wal"]) if (statOf(real + ending)) mirror(real + ending, join(folder, `db${ending}`));
    database = openDatabase(join(folder, "db"), true);
    return await read(database);
  } finally {
    database?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

export interface Table {
  readonly name: string;
  /** An index for full-text search, or another table that a module makes up. */
  readonly isVirtual: boolean;
}

export const tablesOf = (database: Database): Table[] =>
  database
    .all("SELECT name, type FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'")
    .map(({ name, type }) => ({ name: String(name), isVirtual: type === "virtual" }));

export const columnsOf = (database: Database, { name }: Table): string[] =>
  database.all("SELECT name FROM pragma_table_info(?)", name).map((row) => String(row.name));

function textOf(cell: SQLiteValue): string {
  const text = cell instanceof Uint8Array ? Buffer.from(cell).toString() : String(cell ?? "");
  return text.replaceAll("\n", "\\n");
}

/** A line for each row, which starts with its time as a transcript's record would. */
export function* rowsOf(database: Database, table: Table): Generator<Buffer> {
  const time = columnsOf(database, table).find((name) => TIME_COLUMN.test(name));
  const statement = database.prepare(`SELECT * FROM ${quoted(table.name)}`);
  let batch = "";
  try {
    for (const row of statement.iterate() as Iterable<Record<string, SQLiteValue>>) {
      const stamp = time && typeof row[time] !== "bigint" ? `"timestamp":${JSON.stringify(row[time])}` : "";
      batch += `${stamp} | ${Object.values(row).map(textOf).join(" | ")}\n`;
      if (batch.length < BATCH_BYTES) continue;
      yield Buffer.from(batch);
      batch = "";
    }
  } finally {
    statement.finalize();
  }
  yield Buffer.from(batch);
}
