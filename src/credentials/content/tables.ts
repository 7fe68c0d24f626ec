// Values in a column that has a secret's name: CSV, and the tables of psql, mysql, aws and az.
import { type Finding, found, matchAt } from "./field";
import { headOf, type Line, lineFrom, linesFrom } from "./lines";
import { type Genre, isSecretValue, roleOf } from "./plausible";

const HEADING = /^[\w\s"|│,;.()-]{8,1000}$/;
const RULE = /^[\s|+=:─-╿-]*$/;

/** The first that a heading has parts its columns. */
const DELIMITERS = [/[|│]+/g, /\t/g, /,(?! )/g, /;(?! |$)/g, /(?<=\S) {2,}/g];

function cellsOf({ content, start }: Line, delimiter: RegExp): Finding[] {
  const cells: Finding[] = [];
  let from = 0;
  const add = (to: number): void => {
    const written = content.slice(from, to);
    const value = written.trim().replace(/^"(.*)"$/, "$1");
    cells.push(found(value, start + from + written.indexOf(value)));
  };
  let isInQuotes = false;
  let counted = 0;
  for (const { 0: mark, index } of content.matchAll(delimiter)) {
    for (; counted < index; counted++) if (content[counted] === '"') isInQuotes = !isInQuotes;
    if (isInQuotes && mark === ",") continue;
    add(index);
    from = index + mark.length;
  }
  add(content.trimEnd().length);
  return cells;
}

interface Table {
  readonly findings: Finding[];
  readonly end: number;
}

const secretColumns = (names: readonly string[]): number[] =>
  names.flatMap((name, index) => (roleOf(name) && name !== "Key" ? [index] : []));

/** The table whose heading is the line at an offset, and where it ends. Any other line is a table with no rows. */
export function secretsInTable(text: string, at: number, genre: Genre): Table {
  const heading = lineFrom(text, at - headOf(text, at).length);
  const findings: Finding[] = [];
  const end = heading.next;
  const delimiter = HEADING.test(heading.content) && DELIMITERS.find((it) => heading.content.search(it) >= 0);
  if (!delimiter) return { findings, end };
  const names = cellsOf(heading, delimiter).map(({ value }) => value);
  if (!names.every((name) => /^([A-Za-z][A-Za-z\d_ .-]{0,40})?$/.test(name))) return { findings, end };
  // Azure lists a storage account's keys under KeyName and Value.
  const labels = names.map((name) => (name === "Value" && names.includes("KeyName") ? "key" : name));
  const columns = secretColumns(labels);
  if (columns.length === 0 || names.filter(Boolean).length < 2) return { findings, end };
  // Aligned settings have the same look as a table whose first column holds secrets.
  if (/^\s*\S+\s+\S+\s*$/.test(heading.content) && columns[0] === 0) return { findings, end };
  return secretsInRows(text, heading.next, labels, delimiter, genre);
}

function secretsInRows(text: string, at: number, names: readonly string[], delimiter: RegExp, genre: Genre): Table {
  const findings: Finding[] = [];
  const columns = secretColumns(names);
  let end = at;
  for (const row of linesFrom(text, at)) {
    if (row.content !== "" && RULE.test(row.content)) continue;
    const whole = cellsOf(row, delimiter);
    // In rows with tabs, a first column of ids looks like line numbers.
    const hasId = whole.length === names.length - 1 && text[row.start - 1] === "\t";
    const cells = hasId ? [found("", row.start), ...whole] : whole;
    if (cells.length !== names.length || row.content.includes("FROM stdin")) break;
    end = row.next;
    for (const column of columns) {
      const [name = "", cell] = [names[column], cells[column]];
      if (cell && isSecretValue(name, cell.value, "bare", genre === "code" ? genre : "text"))
        findings.push({ ...cell, name });
    }
  }
  return { findings, end };
}

const INSERT = /INSERT INTO [\w.`"]{1,80} ?\(([\w\s,`"]{1,1000})\)\s{0,20}VALUES/iy;
const ROW_START = /[\s,]{0,40}\(/y;
const ROW_VALUE = /\s{0,40}(?:'([^'\n]{0,2000})'|[\w.:-]{1,40}(?:\(\))?)\s{0,40}[,)]/dy;

/** The rows of the SQL statement at an offset. */
export function secretsInInsert(text: string, at: number, genre: Genre): Finding[] {
  const names = matchAt(INSERT, text, at)?.[1]?.match(/\w+/g) ?? [];
  const findings: Finding[] = [];
  if (!names.some(roleOf)) return findings;
  for (let next = INSERT.lastIndex; matchAt(ROW_START, text, next); ) {
    next = ROW_START.lastIndex;
    for (const name of names) {
      const match = matchAt(ROW_VALUE, text, next);
      if (!match) return findings;
      const [value, start] = [match[1], match.indices?.[1]?.[0] ?? 0];
      if (value && isSecretValue(name, value, "quoted", genre)) findings.push(found(value, start, name));
      next = ROW_VALUE.lastIndex;
    }
  }
  return findings;
}

const COPY = /COPY [\w."]{1,80} \(([\w ,"]{1,1000})\) FROM stdin;\r?\n/y;

/** The rows of a table in PostgreSQL's dump. */
export function secretsInCopy(text: string, at: number, genre: Genre): Finding[] {
  const names = matchAt(COPY, text, at)?.[1]?.match(/\w+/g) ?? [];
  return names.some(roleOf) ? secretsInRows(text, COPY.lastIndex, names, /\t/g, genre).findings : [];
}
