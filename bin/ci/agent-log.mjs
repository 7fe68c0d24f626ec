// The agent's output. It is read once, since a process that the agent left behind can still write to its file.
import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "./files.mjs";

const CHUNK_BYTES = 2 ** 20;
const MOST_PRINTED_MIB = 64;

/** @typedef {{ start: Buffer[], isWhole: boolean, stamp: string }} Log */

/** Any write or replacement changes this, and no program can set it back. @param {string} file */
const stampOf = (file) =>
  [file, dirname(file)]
    .map((path) => lstatSync(path, { bigint: true, throwIfNoEntry: false }))
    .map((stats) => `${stats?.ino} ${stats?.ctimeNs}`)
    .join(" ");

/** Copies the log for the search, and keeps its start to print. @param {number} fd @param {string} copy @returns {Log} */
export function copyLog(fd, copy) {
  const { size } = fstatSync(fd);
  const start = [];
  replaceFile(copy, "");
  for (let done = 0; done < size; done += CHUNK_BYTES) {
    const buffer = Buffer.alloc(Math.min(CHUNK_BYTES, size - done));
    const chunk = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, done));
    appendFileSync(copy, chunk);
    if (start.length < MOST_PRINTED_MIB) start.push(chunk);
  }
  return { start, isWhole: size <= MOST_PRINTED_MIB * CHUNK_BYTES, stamp: stampOf(copy) };
}

/** Whether the copy has been the same since it was made, and has what would be printed. @param {Log} log @param {string} copy */
export function isCopyIntact({ start, stamp }, copy) {
  if (stampOf(copy) !== stamp || !lstatSync(copy, { throwIfNoEntry: false })?.isFile()) return false;
  const fd = openSync(copy, "r");
  const buffer = Buffer.alloc(CHUNK_BYTES);
  const hasStart = start.every((chunk) =>
    chunk.equals(buffer.subarray(0, readSync(fd, buffer, 0, chunk.length, null))),
  );
  closeSync(fd);
  return hasStart && stampOf(copy) === stamp;
}

/** @param {Log} log */
export function printLog({ start, isWhole }) {
  // Between these two lines GitHub's runner obeys no workflow command.
  const token = process.env.GITHUB_ACTIONS && randomUUID();
  if (token) console.log(`::stop-commands::${token}`);
  for (const chunk of start) process.stdout.write(chunk);
  if (token) console.log(`\n::${token}::`);
  if (!isWhole) console.log(`\nenvgate: only the first ${MOST_PRINTED_MIB} MiB of the agent's output are shown.`);
}
