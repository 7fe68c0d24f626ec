// Adds the leak search's result to the doctor's report. Both are as envgate writes them.

export const SEARCH = "leak.artefacts";

/** @param {string} doctor @param {string} search */
export function mergeSarif(doctor, search) {
  const log = JSON.parse(doctor);
  const [run] = log.runs;
  const [searchRun] = JSON.parse(search).runs;
  const rule = searchRun.tool.driver.rules.find((/** @type {{ id: string }} */ { id }) => id === SEARCH);
  const ruleIndex = run.tool.driver.rules.push(rule) - 1;
  for (const result of searchRun.results) if (result.ruleId === SEARCH) run.results.push({ ...result, ruleIndex });
  return `${JSON.stringify(log, null, 2)}\n`;
}

/** envgate escapes every `<` in a text, so each one starts a tag. @param {string} report */
const casesOf = (report) => report.match(/<testcase .*?<\/testcase>/gs) ?? [];

/** @param {string} doctor @param {string} search */
export function mergeJunit(doctor, search) {
  const cases = [...casesOf(doctor), ...casesOf(search).filter((it) => it.includes(`name="${SEARCH}"`))];
  const having = (/** @type {string} */ tag) => cases.filter((it) => it.includes(`<${tag} `)).length;
  const totals = `name="envgate doctor" tests="${cases.length}" failures="${having("failure")}" errors="0"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals} skipped="${having("skipped")}">`,
    ...cases.map((it) => `    ${it}`),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

const FLAGS_NOTE = `Where a remedy names a flag: \`--guard\` and \`--mask\` are the input \`level\`, and \`--agent\`, \`--profile\` and \`--leaks\` are inputs too.
The others are keys of the configuration, which is read from the base branch, such as \`ignore\` and \`skip\` under \`[doctor]\`.`;

/** Indented as code, so that no file's name acts as Markdown. @param {string} outcome @param {string[][]} sections */
export function jobSummary(outcome, sections) {
  const parts = sections.map(([title, text = ""]) => `### ${title}\n\n${text.trimEnd().replace(/^/gm, "    ")}`);
  const hasRemedy = sections.some(([, text = ""]) => /^(warn|fail) /m.test(text));
  return `${["## envgate", outcome, ...parts, ...(hasRemedy ? [FLAGS_NOTE] : [])].join("\n\n")}\n`;
}
