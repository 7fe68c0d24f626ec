// Which placeholder of an edited text is which of the earlier one. They all look alike, so their surroundings decide.
import type { Format } from "../../../credentials/content/format";
import { firstWord } from "./lines";
import { hasPlaceholder, PLACEHOLDER } from "./withheld";

export interface Place {
  readonly line: number;
  readonly column: number;
  readonly placeholder: string;
  /** The line without its indentation. */
  readonly text: string;
  /** Its key, after the keys and the section that it is under. A secret never moves to another. */
  readonly key: string;
  /** What tells it from others with that key, such as the other lines of its list item. */
  readonly marks: ReadonlySet<string>;
  /** The servers that its line names. */
  readonly hosts: string;
}

const FLAT: readonly Format[] = ["dotenv", "shell", "npmrc", "ini", "properties", "toml", "pgpass", "netrc"];
const COMMENT = /^\s*(#+|;+|\/\/ )\s*/;
const SECTION = /^\s*(\[[^,=]+\]\s*(#.*)?$|machine\s+\S+)/;
const KEY = /(?<![\w.@/-])[\w.@/-]+(?=["']?\s{0,40}[:=])/g;
const HOST =
  /(?<=\/\/)[^\s/"']+|(?<=@)[^\s/"'@]+|\b(?:host(?:name|addr)?|server|data source|address|endpoint)["']?\s*[=:]\s*["']?[^\s;&"']+/gi;

/** Only this much of a long line or a long block is looked at round each placeholder. */
const NEARBY = 200;

const plain = (line = ""): string => line.replace(COMMENT, "").trim().replace(/,$/, "");

const hostsIn = (line: string): string =>
  (
    plain(line)
      .replace(/\s#\s.*/, "")
      .match(HOST) ?? []
  )
    .map((host) => host.slice(host.lastIndexOf("@") + 1).replace(/:\d+(?=$|[,)?])/g, ""))
    .join(" ");

function keyBefore(before: string): string {
  const text = plain(before).replace(/\w{1,20}:\/\/[^\s/@]*$/, "");
  return text.match(KEY)?.at(-1) ?? text.match(/[\w.-]+/g)?.at(-1) ?? "";
}

/** Without what can change while it stays the same block: a comment, an anchor or an element's other attributes. */
const blockName = (line: string): string =>
  line
    .slice(0, NEARBY)
    .replace(/\s[#&].*|\s(?!(name|key|id)=)[\w:.-]+="[^"]*"/gi, "")
    .replace(/[\s"']/g, "");

interface Block {
  readonly indent: number;
  readonly path: string;
  readonly lines: string[];
}

/** The block that each line is in, by sections and, where it has a meaning, by indentation. */
export function blocksOf(lines: readonly string[], format: Format): Block[] {
  let top: Block = { indent: -1, path: "", lines: [] };
  let open: Block[] = [];
  function enter(indent: number, name: string): Block {
    const block = { indent, path: `${(open.at(-1) ?? top).path}/${name}`, lines: [] };
    open.push(block);
    return block;
  }
  return lines.map((line) => {
    const section = format === "json" || format === "yaml" ? undefined : SECTION.exec(line)?.[1];
    if (section) [top, open] = [{ indent: -1, path: section.replace(/#.*|\s/g, ""), lines: [] }, []];
    const isNested = !FLAT.includes(format) && !section && /\S/.test(line);
    if (!isNested || COMMENT.test(line)) {
      const block = isNested ? (open.findLast((it) => it.indent < line.search(/\S/)) ?? top) : top;
      if (block !== top || top.path) block.lines.push(plain(line));
      return block;
    }
    const dash = /^\s*-\s+/.exec(line)?.[0];
    // YAML lets a list stand at the indentation of its key.
    const indent = line.search(/\S/) + (dash ? 0.5 : 0);
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const block = dash ? enter(indent, "-") : (open.at(-1) ?? top);
    const text = plain(line.slice(dash?.length));
    if (block !== top || top.path) block.lines.push(text);
    enter(dash?.length ?? indent, blockName(text)).lines.push(text);
    return block;
  });
}

export function placesIn(lines: readonly string[], format: Format): Place[] {
  const blocks = blocksOf(lines, format);
  return lines.flatMap((text, line) => {
    const found = [...text.matchAll(PLACEHOLDER)];
    if (found.length === 0) return [];
    const above = lines[line - 1] ?? "";
    const label = COMMENT.test(above) && !hasPlaceholder(above) ? [plain(above)] : [];
    const { path = "", lines: siblings = [] } = blocks[line] ?? {};
    const [hosts, lineKey] = [hostsIn(text), firstWord(plain(text))];
    return found.map(({ 0: placeholder, index: column }, index) => {
      const before = text.slice(found[index - 1]?.index ?? 0, column).slice(-NEARBY);
      const key = [path, lineKey, keyBefore(before), placeholder].join("\n");
      const marks = new Set([plain(text), plain(before), ...label, ...siblings.slice(0, NEARBY)]);
      return { line, column, placeholder, text: text.trim(), key, marks, hosts };
    });
  });
}

/** For places that share a key. One whose marks point to two earlier places is paired with neither. */
function pairByMarks(earlier: readonly Place[], later: readonly Place[]): [Place, Place][] {
  const owners = new Map<string, Place | undefined>();
  for (const place of earlier) for (const mark of place.marks) owners.set(mark, owners.has(mark) ? undefined : place);
  const votes = later.map((place) => [...place.marks].flatMap((mark) => owners.get(mark) ?? []));
  const isInOrder = (place: Place, index: number): boolean =>
    votes[index]?.every((owner) => owner === earlier[index]) === true &&
    (earlier.length === 1 || votes[index].length > 0 || place.text === earlier[index]?.text);
  if (earlier.length === later.length && later.every(isInOrder))
    return earlier.flatMap((owner, index) => later.slice(index, index + 1).map((it): [Place, Place] => [it, owner]));
  return earlier.flatMap((owner) => {
    const counts = votes.map((cast) => (cast.every((it) => it === owner) ? cast.length : 0));
    const most = Math.max(1, ...counts);
    return later.filter((_, index) => counts[index] === most).map((it): [Place, Place] => [it, owner]);
  });
}

function byKey(places: readonly Place[]): Map<string, Place[]> {
  const groups = new Map<string, Place[]>(places.map(({ key }) => [key, []]));
  for (const place of places) groups.get(place.key)?.push(place);
  return groups;
}

/** The earlier place of each later one that has any. */
export function pairPlaces(earlier: readonly Place[], later: readonly Place[]): Map<Place, Place> {
  const candidates = byKey(later);
  return new Map([...byKey(earlier)].flatMap(([key, places]) => pairByMarks(places, candidates.get(key) ?? [])));
}
