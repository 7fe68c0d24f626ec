// Writes a scrubbed copy of a SQLite database. The agent's own files are only read.
import { copyFileSync, rmSync } from "node:fs";
import type { Database, SQLiteValue } from "node-sqlite3-wasm";
import { readHead, statOf } from "../../system/files";
import { columnsOf, isSignInTable, openDatabase, quoted, type Table, tablesOf } from "../search/database";
import type { Filler } from "./filler";
import { CannotScrub, DAMAGED } from "./refusal";
import { scrubRecord } from "./text";

/** The header's byte that is 2 in a database with a write-ahead log. */
const WRITE_VERSION_AT = 18;

function using(path: string, work: (database: Database) => void): void {
  const database = openDatabase(path);
  try {
    work(database);
  } finally {
    database.close();
  }
}

function scrubTable(database: Database, table: Table): void {
  const name = quoted(table.name);
  for (const column of columnsOf(database, table).map(quoted)) {
    // As bytes, so that a text that is not UTF-8 keeps the rest of its own.
    const scrubbed = `scrubbed(CAST(${column} AS BLOB))`;
    database.exec(`UPDATE OR ABORT ${name} SET ${column} = iif(typeof(${column}) = 'text', CAST(${scrubbed} AS TEXT), ${scrubbed})
      WHERE typeof(${column}) IN ('text', 'blob') AND ${scrubbed} IS NOT NULL`);
  }
  // A full-text index keeps the words of earlier versions.
  if (table.isVirtual) database.exec(`INSERT INTO ${name}(${name}) VALUES ('rebuild')`);
}

function scrubRows(database: Database, filler: Filler): void {
  const scrubbed = (cell: SQLiteValue) =>
    (cell instanceof Uint8Array && scrubRecord(filler, Buffer.from(cell))) || null;
  database.function("scrubbed", scrubbed, { deterministic: true });
  const tables = tablesOf(database).filter(({ name }) => !isSignInTable(name));
  // A trigger would take the scrub for the agent's own change, and for example move a conversation's time.
  const triggers = database.all("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'");
  database.exec("BEGIN");
  for (const { name } of triggers) database.exec(`DROP TRIGGER ${quoted(String(name))}`);
  for (const table of tables.sort((a, b) => Number(a.isVirtual) - Number(b.isVirtual))) scrubTable(database, table);
  for (const { sql } of triggers) database.exec(String(sql));
  database.exec("COMMIT");
}

/** If there is a write-ahead log, `merged` becomes the database with that log applied and nothing else changed. */
export function writeScrubbedDatabase(path: string, draft: string, merged: string, filler: Filler): void {
  if (statOf(`${path}-journal`)?.size) throw new CannotScrub("a change to it is unfinished; start its agent once");
  const work = `${draft}.work`;
  copyFileSync(path, work);
  const hasLog = Boolean(statOf(`${path}-wal`)?.size);
  if (hasLog) copyFileSync(`${path}-wal`, `${work}-wal`);
  using(work, (database) => {
    if (database.get("PRAGMA quick_check(1)")?.quick_check !== "ok") throw new CannotScrub(DAMAGED);
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  });
  if (hasLog) copyFileSync(work, merged);
  using(work, (database) => {
    scrubRows(database, filler);
    // The new file has none of the pages that deleted and changed rows left behind.
    database.run("VACUUM INTO ?", draft);
  });
  rmSync(work);
  if (readHead(path, 1, WRITE_VERSION_AT)[0] === 2) using(draft, (it) => it.exec("PRAGMA journal_mode = WAL"));
}
