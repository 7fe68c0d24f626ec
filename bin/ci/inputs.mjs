// The job's inputs. They come as variables, so that no shell ever reads them.

const PREFIX = "ENVGATE_CI_";

/** @param {string} message @returns {never} */
export function refuse(message) {
  process.stderr.write(`envgate: ${message}\n`);
  process.exit(2);
}

/** @param {string} name */
export const input = (name) => process.env[PREFIX + name] ?? "";

/** The first choice is the default. @param {string} name @param {[string, ...string[]]} choices */
export function choiceInput(name, choices) {
  const value = input(name).trim() || choices[0];
  if (choices.includes(value)) return value;
  return refuse(`the input ${name.toLowerCase().replace("_", "-")} must be one of ${choices.join(", ")}.`);
}

export const envWithoutInputs = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith(PREFIX)));

const QUOTED = /'([^']*)'|"([^"]*)"/g;
const WORD = /(?:'[^']*'|"[^"]*"|\S)+/g;

/** Quotes group words, and nothing is expanded. @param {string} command */
export function wordsOf(command) {
  const unquoted = command.replace(QUOTED, "");
  if (/['"]/.test(unquoted)) refuse("the input command has a quote that is not closed. Give free text as prompt.");
  if (/[|&;<>`$]|\\\s/.test(unquoted)) {
    refuse("no shell reads the input command. Quote any | & ; < > ` $ \\, or use a script.");
  }
  const words = (command.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
  return words.length > 0 ? words : refuse("the input command is empty. Name the agent, as in: claude -p");
}
