// Saves part of a workspace's home as JSON, and restores it in another workspace. Names and texts hold absolute paths
// and hashes of them, so those are saved as markers such as <root>.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "./stored.mjs";
import { writeFile } from "./workspace.mjs";

/** The time in the name of a folder of set-aside files. */
const TIME_STAMP = /\d{4}-\d\d-\d\dT\d{6}\.\d{3}Z/g;

/** The hashes follow the release's own rules. If they did not, a record would keep a hash that no test could use. */
function markers({ root, home, project, checkout, node = process.execPath }) {
  const guardKey = (agent) => `${agent}-${sha256(`${home}/.${agent}\0${project}`).slice(0, 16)}`;
  return Object.entries({
    "<root>": root,
    "<checkout>": checkout,
    "<node>": node,
    "<claude-key>": guardKey("claude"),
    "<codex-key>": guardKey("codex"),
    "<repository-key>": sha256(project).slice(0, 32),
  });
}

const withMarkers = (workspace, text) =>
  markers(workspace).reduce((result, [marker, value]) => result.replaceAll(value, marker), text);

const withoutMarkers = (workspace, text) =>
  markers(workspace).reduce((result, [marker, value]) => result.replaceAll(marker, value), text);

/** Each of `names` that exists, and all that lies below it, relative to the home. */
function* entriesOf(home, names) {
  for (const name of names) {
    const stats = fs.lstatSync(path.join(home, name), { throwIfNoEntry: false });
    if (stats) yield [name, stats];
    if (!stats?.isDirectory()) continue;
    const children = fs.readdirSync(path.join(home, name)).sort();
    yield* entriesOf(
      home,
      children.map((child) => path.join(name, child)),
    );
  }
}

/** A folder has only a mode. A second name of a file has `sameAs`. */
export function packHome(workspace, names) {
  const files = {};
  const firstNames = new Map();
  for (const [name, stats] of entriesOf(workspace.home, names)) {
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isDirectory()) files[name] = { mode };
    else if (firstNames.has(stats.ino)) files[name] = { sameAs: firstNames.get(stats.ino) };
    else files[name] = { mode, text: fs.readFileSync(path.join(workspace.home, name), "utf8") };
    if (!firstNames.has(stats.ino)) firstNames.set(stats.ino, name);
  }
  return JSON.parse(withMarkers(workspace, JSON.stringify(files)).replace(TIME_STAMP, "<time>"));
}

/** Gives the files as they now are. `time` is when any of them was set aside. */
export function unpackHome(workspace, packed, time = Date.now()) {
  const stamp = new Date(time).toISOString().replaceAll(":", "");
  const files = JSON.parse(withoutMarkers(workspace, JSON.stringify(packed)).replaceAll("<time>", stamp));
  for (const [name, { mode, text, sameAs }] of Object.entries(files)) {
    const file = path.join(workspace.home, name);
    if (sameAs) fs.linkSync(path.join(workspace.home, sameAs), file);
    else if (text === undefined) fs.mkdirSync(file, { recursive: true, mode: Number.parseInt(mode, 8) });
    else writeFile(file, text, Number.parseInt(mode, 8));
  }
  return files;
}
