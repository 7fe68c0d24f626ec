// What the recording of stored files and their tests share: where the files lie, and how they are saved and restored.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { writeFile } from "./workspace.mjs";

export const CONFIG = ".config/envgate/config.toml";
export const AUDIT = ".local/state/envgate/audit";

export const storedFile = (name) => path.join(import.meta.dirname, "stored", name);
export const readStored = (name) => JSON.parse(fs.readFileSync(storedFile(`${name}.json`), "utf8"));

/** The files under a folder, as JSON that neither git nor the formatter alters: it keeps their modes and bytes. */
export function packFolder(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return Object.fromEntries(
    names.flatMap((name) => {
      const stats = fs.lstatSync(path.join(folder, name));
      if (!stats.isFile()) return [];
      const text = fs.readFileSync(path.join(folder, name), "utf8");
      return [[name, { mode: (stats.mode & 0o777).toString(8), text }]];
    }),
  );
}

export function unpackFolder(files, folder) {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [name, { mode, text }] of Object.entries(files)) {
    writeFile(path.join(folder, name), text, Number.parseInt(mode, 8));
  }
}

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");

// These two folders are named for an absolute path, which differs at each run. The recording reads the files from
// where these functions say, so it fails if they are not the release's own rule.
export const approvalFolder = ({ home, project }) =>
  path.join(home, ".local/state/envgate/approvals", sha256(path.join(project, "envgate.toml")));
export const snapshotFolder = ({ project }) =>
  path.join(project, ".cache/envgate/snapshots", sha256(`${project}\0prepared`));

export const persistentHome = ({ home }) => path.join(home, ".local/state/envgate/profiles/v1/isolated/home");
export const PERSISTENT_FLAGS = ["--profile", "isolated", "--home", "persistent"];

/** A snapshot's own name is a hash of these values. On Linux they can be the same text in every workspace. */
export const SNAPSHOT_ENV = { HOME: "/proc/self/cwd", PATH: "/usr/bin:/bin", TMPDIR: "/tmp" };

const utf16le = (text) => Buffer.from(text, "utf16le");

/** The ways in which editors save a configuration. */
export const ENCODINGS = {
  "utf16le-bom": (text) => utf16le(`\uFEFF${text}`),
  "utf16be-bom": (text) => utf16le(`\uFEFF${text}`).swap16(),
  utf16le,
  utf16be: (text) => utf16le(text).swap16(),
  "utf8-bom": (text) => Buffer.from(`\uFEFF${text}`),
  crlf: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
};

/** Each setting that `profile show` resolves, as `key = value`. */
export async function shownSettings(workspace) {
  const { description, settings } = await workspace.json(["profile", "show", "--json"]);
  return [{ key: "description", value: description }, ...settings].map(
    ({ key, value }) => `${key} = ${JSON.stringify(value)}`,
  );
}
