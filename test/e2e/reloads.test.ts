import { describe, expect, it } from "vitest";
import { itWith } from "../support/extras";
import { fake, makeWorld } from "../support/world";

const EXPORT = `export NPM_TOKEN=${fake()}\n`;

/** Whether bash really ends up with the key, whether `run` warns, and whether the doctor names `file`. */
function verdicts(files: Record<string, string>, file: string) {
  const world = makeWorld();
  world.agent("codex");
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  const bash = world.exec("bash", ["-c", ". ~/.bash_profile; . ~/.bashrc; echo ran; printenv NPM_TOKEN"]).stdout;
  // With bash, the shell of Codex would unset the key.
  const run = world.envgate(["run", "codex"], { env: { NPM_TOKEN: fake(), SHELL: "/bin/sh" } });
  const doctor = world.envgate(["doctor", "--json"]).stdout;
  expect([bash.startsWith("ran"), run.status, doctor.includes("bypass.shell")]).toEqual([true, 0, true]);
  return [bash !== "ran\n", run.stderr.includes(`~/${file} sets NPM_TOKEN`), doctor.includes(`~/${file}: NPM_TOKEN`)];
}

describe("a key in a shell's start-up files", () => {
  for (const script of [
    'for f in ~/.config/env.d/*.sh; do . "$f"; done',
    'for f in "$HOME"/.config/env.d/{aliases,keys}.sh\ndo\n  [ -r "$f" ] && source "$f"\ndone',
    "for name in path \\\n keys; do . ~/.config/env.d/$name.sh; done",
    "for f in $(ls ~/.config/env.d/*); do . $f; done",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell's own syntax
    'DIR="${XDG_CONFIG_HOME:-$HOME/.config}/env.d"\nKEYS=$DIR/keys.sh\n[ -f "$KEYS" ] && . "${KEYS}"',
  ]) {
    itWith("bash")(`is found through ${JSON.stringify(script)}`, () => {
      const file = ".config/env.d/keys.sh";
      expect(verdicts({ ".bash_profile": script, [file]: EXPORT }, file)).toEqual([true, true, true]);
    });
  }

  for (const [script, isReached] of [
    [`case $- in\n    *i*) ;;\n      *) return;;\nesac\n${EXPORT}`, false],
    [`[ -z "$PS1" ] && return\n${EXPORT}`, false],
    [`[[ $- == *i* ]] || return 0\n${EXPORT}`, false],
    [`if [[ $- != *i* ]] ; then\n\t# Done.\n\treturn\nfi\n${EXPORT}`, false],
    [`if [[ $- == *i* ]]; then\n  ${EXPORT}fi`, false],
    [`${EXPORT}[ -z "$PS1" ] && return`, true],
    [`[[ $- == *i* ]] && return\n${EXPORT}`, true],
    [`f() {\n  [ -z "$PS1" ] && return\n}\n${EXPORT}`, true],
  ] as const) {
    itWith("bash")(`is ${isReached ? "" : "not "}reached in ${JSON.stringify(script.replace(EXPORT, "KEY\n"))}`, () => {
      expect(verdicts({ ".bashrc": script }, ".bashrc")).toEqual([isReached, isReached, isReached]);
    });
  }
});

it.each([
  ["aider", "project/.env", "default"],
  ["aider", "project/.env", "isolated"],
  ["aider", ".env", "default"],
  ["hermes", ".hermes/.env", "default"],
])("says that %s loads a withheld name from %s under %s", (agent, file, profile) => {
  const world = makeWorld({ NPM_TOKEN: fake() });
  world.agent(agent);
  world.write(file, EXPORT);
  const { status, stderr } = world.envgate(["run", "-p", profile, agent]);
  expect([status, stderr]).toEqual([0, expect.stringContaining(`~/${file} sets NPM_TOKEN again`)]);
});
