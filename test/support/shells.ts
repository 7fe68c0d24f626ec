import pty from "@lydell/node-pty";
import { expect, onTestFinished, vi } from "vitest";
import { findExtra } from "./extras";

// Each driver loads `script`, teaches the shell that `tool` takes `--from-tool`, and returns for each of `lines`
// what the shell offers at its end.

const END = "<end>";
const split = (output) =>
  output
    .split(END)
    .slice(0, -1)
    .map((answer) => answer.split(/\r?\n/).filter(Boolean));

/** bash and zsh complete only at a terminal. `keys` makes the shell write its offers to `~/offers`. */
async function atTerminal(world, shell, args, keys, lines) {
  const env = { ...world.env, TERM: "xterm" };
  world.write("offers", "");
  const terminal = pty.spawn(findExtra(shell), args, { cwd: world.project, env, cols: 200 });
  onTestFinished(() => terminal.kill("SIGKILL"));
  let screen = "";
  terminal.onData((data) => (screen += data));
  const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });
  await until(() => expect(screen).toContain("ready>"));
  for (const [index, line] of lines.entries()) {
    terminal.write(line + keys);
    await until(() => expect(split(world.read("offers")), screen).toHaveLength(index + 1));
  }
  return split(world.read("offers"));
}

/** `insert-completions` puts every offer on the line, in place of the word that was completed. */
async function bash(world, script, lines) {
  const rc = world.write(
    ".bashrc",
    `source '${script}'
    _tool() { [[ $1 == tool && \${COMP_WORDS[COMP_CWORD]} == --fr && $COMP_LINE != *envgate* ]] && COMPREPLY=(--from-tool); }
    complete -F _tool tool
    report() { printf '%s\\n${END}' "$READLINE_LINE" >>~/offers; READLINE_LINE=; }
    bind '"\\C-t": insert-completions'; bind -x '"\\C-o": report'; PS1='ready>'`,
  );
  const answers = await atTerminal(world, "bash", ["--rcfile", rc, "-i"], "\x14\x0f", lines);
  return answers.map(([after], index) =>
    after === lines[index] ? [] : after.slice(lines[index].lastIndexOf(" ")).trim().split(" "),
  );
}

function zsh(world, script, lines) {
  world.write("functions/_envgate", world.read(script));
  world.write(
    ".zshrc",
    `fpath=(~/functions $fpath); autoload -U compinit; compinit -u -D; bindkey -e
    _tool() { compadd -- --from-tool }; compdef _tool tool
    compadd() {
      local -a offers
      if [[ \${@[1,(i)(-|--)]} != *-[OAD]\\ * ]]; then
        builtin compadd -O offers "$@"
        print -rl -- $IPREFIX$^offers >>~/offers
      fi
      builtin compadd "$@"
    }
    report() { zle complete-word; BUFFER=; print '${END}' >>~/offers }
    unsetopt auto_list auto_menu; zle -N report; bindkey '^O' report; PS1='ready>'`,
  );
  return atTerminal(world, "zsh", ["-d", "-i"], "\x0f", lines);
}

function outputOf(world, shell, args) {
  const { stdout, stderr } = world.exec(findExtra(shell), args);
  expect(stderr).toBe("");
  return split(stdout);
}

function fish(world, script, lines) {
  const code = `source $argv[1]; complete -c tool -l from-tool
    for line in $argv[2..]; complete --do-complete=$line | string replace -r '\\t.*' ''; echo '${END}'; end`;
  return outputOf(world, "fish", ["--no-config", "-c", code, script, ...lines]);
}

function powershell(world, script, lines) {
  const driver = world.write(
    "driver.ps1",
    `Get-Content -Raw '${script}' | Invoke-Expression
    Register-ArgumentCompleter -Native -CommandName tool -ScriptBlock { '--from-tool' }
    foreach ($line in Get-Content '${world.write("lines", lines.join("\n"))}') {
      $answer = TabExpansion2 $line $line.Length
      foreach ($match in $answer.CompletionMatches) {
        $completed = $line.Substring(0, $answer.ReplacementIndex) + $match.CompletionText
        $completed -replace '^.* (\\./)?'
      }
      '${END}'
    }`,
  );
  return outputOf(world, "pwsh", ["-NoProfile", "-NonInteractive", "-File", driver]);
}

export const SHELL_DRIVERS = [
  { name: "bash", program: "bash", complete: bash },
  { name: "zsh", program: "zsh", complete: zsh },
  { name: "fish", program: "fish", complete: fish },
  { name: "powershell", program: "pwsh", complete: powershell },
];
