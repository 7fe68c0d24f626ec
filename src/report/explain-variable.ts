// `explain NAME`: what happens to one name, and how to change that.
import { hasSandbox } from "../base/platform-advice";
import { typedWord } from "../base/quote";
import type { Decision, RuleId } from "../policy/decision";
import { grantsFor } from "../policy/grant-remedy";
import { type Cause, isCutShort, type OuterWithholding } from "../policy/withheld-record";
import { launchLines } from "./explain";
import { type AskedPlace, placeDetails } from "./explain-place";
import { type AskedVariable, type Explanation, isKeptBack, type KeyInFile } from "./explanation";
import { style } from "./style";
import { fold, table } from "./text";

type Rows = string[][];

const word = (name: string): string => typedWord(process.platform, name);

const FIXED_RULES: readonly RuleId[] = ["launch-setting", "launch-marker", "agent-setup"];
const CONFIGURED_RULES: readonly RuleId[] = ["drop-exact", "env", "secrets", "init-script", "path-prepend"];

function passRows(name: string, { profileFlags, levelFlags, canAllow }: Explanation): Rows {
  const runWith = (flag: string): string => `envgate run${profileFlags}${levelFlags} ${flag} -- COMMAND`;
  return [
    ...grantsFor([name]).map((it) => ["to lend it", canAllow ? `envgate allow ${it}` : runWith(`--grant ${it}`)]),
    ...(canAllow && /^[A-Za-z_]\w*$/.test(name) ? [["to pass it", `envgate allow ${name}`]] : []),
    ["pass once", runWith(`--pass ${word(name)}`)],
  ];
}

function changeRows(decision: Decision, explanation: Explanation): Rows {
  const { name, rule, source, action } = decision;
  const change = (text: string): Rows => [["to change", text]];
  if (decision.class === "own" || FIXED_RULES.includes(rule)) return change("nothing changes this");
  const note = explanation.ruleNotes[rule];
  if (note) return change(note.toChange);
  if (action === "broker") return change("--agent-key pass");
  if (rule === "undecodable") return change("give it a value that is valid UTF-8");
  if (CONFIGURED_RULES.includes(rule)) return change(`take it out of ${explanation.showSource(source)}`);
  if (action !== "keep") return passRows(name, explanation);
  return change(`--drop ${word(name)}, or add it to drop in profile ${explanation.choice.name}`);
}

const decisionRows = (decision: Decision, { showSource }: Explanation): Rows => [
  ["class", `${decision.class}: ${decision.classReason}`],
  ["rule", `${decision.rule}: ${decision.reason}`],
  ["from", showSource(decision.source)],
  ...decision.beat.map((it) => ["overrules", `${it.rule}: ${it.reason} (${showSource(it.source)})`]),
];

const FILE_STATES: Record<KeyInFile["state"], string> = {
  readable: "commands can read it, and the model can be sent it",
  masked: "commands can read it, and the model is sent a mask in its place",
  redacted: "commands read a copy of the file without its secret",
  hidden: "commands cannot read it",
  passed: "pass names it, so commands can read it",
};

const fileRow = ({ path, state, masked }: KeyInFile): string[] => [
  "in a file",
  `${path}, ${state}: ${FILE_STATES[state]}${state === "passed" && masked ? "; the model is sent a mask" : ""}`,
];

const WHY_OUTSIDE: Record<Cause, string> = {
  credential: "it is a credential, or gives the use of one",
  plain: "the profile does not inherit it",
  dropped: "drop names it",
  brokered: "it is the agent's key, which only the broker holds",
  granted: "commands get a placeholder, which works at the hosts that it is for",
  own: "it is for envgate itself, and is never passed",
  undecodable: "its value is not UTF-8",
};

const outsideRows = (name: string): Rows => [
  ...grantsFor([name]).map((grant) => ["to lend it", `in another terminal: envgate allow ${grant}`]),
  ["to pass it", `in another terminal: envgate allow ${word(name)}`],
];

function outerRows(name: string, { cause }: OuterWithholding): Rows {
  const change: Partial<Record<Cause, string>> = {
    dropped: "take it out of that launch's --drop, or its profile's drop",
    brokered: "start that launch again with --agent-key pass",
    granted: "nothing, unless a command needs the value itself: then pass it, in place of its grant or its hosts",
    own: "nothing changes this",
    undecodable: "give it a value that is valid UTF-8",
  };
  const remedy = change[cause];
  return [["why", WHY_OUTSIDE[cause]], ...(remedy ? [["to change", remedy]] : outsideRows(name))];
}

function dotenvRows({ decision, files }: AskedVariable, explanation: Explanation): Rows {
  const { name } = decision;
  const rows = [["class", `${decision.class}: ${decision.classReason}`], ...files.map(fileRow)];
  const outer = explanation.outerLaunches.find(({ level }) => level === "guard" || level === "sandbox");
  if (files.some(isKeptBack)) {
    if (outer) return [...rows.slice(1), ...outsideRows(name)];
    const isWholeFileHidden = explanation.traits.isGuarded && files.every(({ state }) => state !== "redacted");
    if (!isWholeFileHidden || explanation.traits.home !== "real") return [...rows, ...passRows(name, explanation)];
    return [...rows, ...files.map(({ path }) => ["to show it", `envgate allow ${word(`./${path}`)}`])];
  }
  const isExposed = decision.class !== "plain" && files.some(({ state }) => state !== "passed");
  if (!isExposed || outer || explanation.traits.isConfined) return rows;
  const run = `envgate run${explanation.profileFlags}`;
  if (hasSandbox(explanation)) return [...rows, ["to hide it", `${run} --guard`]];
  return files.every(({ masked }) => masked) ? rows : [...rows, ["to mask it", `${run} --mask`]];
}

/** Inside a launch, what it may have withheld without recording the name. */
function unknownRows(name: string, { outerLaunches }: Explanation): Rows {
  const command = `envgate allow ${word(name)}`;
  if (outerLaunches.some(isCutShort))
    return [["note", `this launch withheld more names than it could record. If this is one: ${command}`]];
  if (outerLaunches.some(({ level }) => level === "sandbox"))
    return [["note", `this launch hides the project's .env files. If it is a key of one: ${command}`]];
  return [];
}

const OUTCOMES = { keep: "passed", drop: "withheld", set: "set", broker: "brokered" };

function answer(asked: AskedVariable, explanation: Explanation): { verdict: string; rows: Rows } {
  const { decision, isSet, outer, files, suggestion } = asked;
  const { name } = decision;
  const outcome = decision.withheld && decision.action === "set" ? "replaced" : OUTCOMES[decision.action];
  if (outer) {
    const which = outer.isNearest ? "the launch that you are in" : "an outer launch";
    const profile = outer.launch.profile ? ` (profile ${outer.launch.profile})` : "";
    return { verdict: `was withheld by ${which}${profile}.`, rows: [...outerRows(name, outer), ...files.map(fileRow)] };
  }
  const [file] = files;
  if (file && !isSet) {
    const states = [...new Set(files.map(({ state }) => state))].join(" or ");
    const where = files.length === 1 ? file.path : `${files.length} files`;
    return { verdict: `is a key of ${where}, where it is ${states}.`, rows: dotenvRows(asked, explanation) };
  }
  const rows = [...decisionRows(decision, explanation), ...files.map(fileRow), ...changeRows(decision, explanation)];
  if (!isSet) {
    const verdict = `is not set; going by its name, it would be ${outcome}.${suggestion}`;
    return { verdict, rows: [...unknownRows(name, explanation), ...rows] };
  }
  if (asked.isInherited && explanation.outerLaunches.length > 0)
    return { verdict: `is set here. In a new launch from here, it is ${outcome}.`, rows };
  // "plain" alone would seem to contradict "withheld".
  const because = decision.withheld && decision.class === "plain" ? ` because ${decision.reason}` : "";
  const exposed = decision.withheld ? files.find((it) => !isKeptBack(it)) : undefined;
  return { verdict: `is ${outcome}${exposed ? `, but commands can read it in ${exposed.path}` : ""}${because}.`, rows };
}

export function variableDetails(
  explanation: Explanation,
  asked: readonly AskedVariable[],
  places: readonly AskedPlace[],
): string[] {
  const answers = asked.flatMap((it) => {
    const { verdict, rows } = answer(it, explanation);
    return ["", style.bold(fold(`${it.decision.name} ${verdict}`, 0)), ...table(rows)];
  });
  // Inside a launch, a new launch's profile has no bearing on a name that is not there.
  const isAboutOutside =
    explanation.outerLaunches.length > 0 &&
    places.length === 0 &&
    asked.every((it) => it.outer || (!it.isSet && it.files.length > 0));
  return [...[...answers, ...placeDetails(places)].slice(1), ...(isAboutOutside ? [] : launchLines(explanation))];
}
