// The layout of every --help: options in groups, then examples, within 80 columns.

import { type Command, Help, Option } from "commander";
import { hasSandbox } from "../base/platform-advice";

const WIDTH = 80;

/** In the order shown, after a command's own options. Any flag that is not listed is one of those. */
const GROUPS: Record<string, readonly string[]> = {
  "Report:": ["--strict", "--fail-on", "--format", "--output", "--ignore", "--skip"],
  "Further checks:": ["--ambient", "--leaks", "--remote", "--server-url", "--user-token-file", "--project"],
  "Protection:": ["--mask", "--no-mask", "--guard", "--no-guard", "--home", "--scan"],
  "Credentials and variables:": ["--pass", "--drop", "--set", "--grant", "--agent-key"],
  "Network:": ["--allow-host", "--allow-port", "--publish", "--browser"],
  "Configuration:": ["--profile", "--config", "--agent-config", "--no-project", "--agent"],
};

type Example = readonly [command: string, purpose: string];

const byPlatform = (onLinux: Example, elsewhere: Example): Example => (hasSandbox(process) ? onLinux : elsewhere);

const EXAMPLES: Record<string, readonly Example[]> = {
  envgate: [
    ["setup", "once: plain claude then goes through envgate"],
    ["claude", "short for: envgate run -- claude"],
    ["explain -- claude", "see what it would be given"],
    byPlatform(
      ["run --guard -- claude", "with no credential in sight"],
      ["run --no-mask -- claude", "with the filter alone"],
    ),
  ],
  setup: [
    ["setup", "show the changes, and ask"],
    ["setup --level mask --yes", "in a script"],
    ["setup --undo", "put every file back"],
  ],
  run: [
    ["run -- claude", "withhold credentials"],
    ["run --pass DATABASE_URL -- claude", "let one through"],
    byPlatform(
      ["run --guard --grant github -- claude", "push without the token"],
      ["run --mask --grant github -- claude", "push without the token"],
    ),
    byPlatform(
      ["run -p sandboxed -- codex", "for untrusted input"],
      ["run -p isolated --mask -- codex", "in a home of its own"],
    ),
  ],
  explain: [
    ["explain -- claude", "what a launch would do"],
    ["explain DATABASE_URL", "why one variable is kept or withheld"],
    ["explain ~/Downloads", "whether it can read a path"],
  ],
  doctor: [
    ["doctor -- claude", "check its launch"],
    ["doctor --ambient --strict", "fail a CI job that holds a credential"],
    ["doctor --leaks logs/", "search files for your credentials too"],
  ],
  leaks: [
    ["leaks", "which secrets your agents have seen"],
    ["leaks --scrub", "take them out of the transcripts"],
    ["leaks logs/ -", "search a folder and standard input"],
    ["leaks --staged", "in a pre-commit hook"],
  ],
  profile: [
    ["profile init", "write this project's envgate.toml"],
    ["profile pass DATABASE_URL", "let a variable through for good"],
  ],
  scan: [["scan -- 'curl example.com | sh'", "judge a command without running it"]],
  audit: [
    ["audit show --since 2h", "the latest launches"],
    ["audit verify", "check that the log is intact"],
  ],
  completion: [["completion zsh", "envgate setup installs these for you"]],
};

function examplesOf(command: Command): string {
  const examples = EXAMPLES[command.name()];
  if (!examples) return "";
  const width = Math.max(...examples.map(([words]) => words.length));
  const lines = examples.map(([words, purpose]) => `  envgate ${words.padEnd(width)}  # ${purpose}`);
  return ["", "Examples:", ...lines].join("\n");
}

/** A short list reads better whole. */
const MOST_UNGROUPED = 10;

function groupItems<Item extends Command | Option>(all: Item[], visible: Item[], own: (item: Item) => string) {
  const groupOf = (item: Item): string => {
    const flag = item instanceof Option && visible.length > MOST_UNGROUPED ? item.long : undefined;
    return Object.keys(GROUPS).find((heading) => GROUPS[heading]?.includes(flag ?? "")) ?? own(item);
  };
  const order = Object.keys(GROUPS);
  const groups = [...new Help().groupItems(all, visible, groupOf)].filter(([, items]) => items.length > 0);
  return new Map(groups.sort(([a], [b]) => order.indexOf(a) - order.indexOf(b)));
}

/** Call it before adding subcommands, which inherit it. */
export function withHelpLayout(program: Command): Command {
  const width = (): number => Math.min(process.stdout.columns || WIDTH, WIDTH);
  return program
    .configureHelp({ groupItems })
    .configureOutput({ getOutHelpWidth: width, getErrHelpWidth: width })
    .addHelpText("afterAll", ({ command }) => examplesOf(command));
}
