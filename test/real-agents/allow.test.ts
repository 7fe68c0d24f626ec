import { describe, expect } from "vitest";
import { itWith } from "../support/extras";
import { expectWorked } from "./support/drive";
import { ENVGATE, MACHINE_NEEDS, runInMachine } from "./support/machine";
import { RECIPES } from "./support/recipes";

const envgate = ENVGATE["this Node"].join(" ");
const waitFor = (file: string) => `for i in $(seq 300); do [ -e ${file} ] && break; sleep 0.1; done`;
const report = (label: string) => `echo "${label}=\${DATABASE_URL:+url},\${GH_TOKEN:+grant},$FROM_RC"`;

/** The user answers, from another terminal, while one command of the agent waits. */
const USER = `
(${waitFor("asked")}; ${envgate} allow DATABASE_URL github; touch allowed
 ${waitFor("used")}; ${envgate} allow --remove DATABASE_URL; touch removed) >&2 &
exec "$@"`;

const LEVELS = { filter: ["--no-mask"], mask: [], guard: ["--guard"], sandbox: ["-p", "sandboxed"] };

function drive(agent: string, flags: string[], shell: string) {
  const { argv, env, files } = RECIPES[agent];
  const mayWrite = agent === "codex" ? ["-s", "workspace-write"] : [];
  return runInMachine(["sh", "-c", USER, "sh", ...ENVGATE["this Node"], "run", ...flags, "--", ...argv, ...mayWrite], {
    env: { ...env, SHELL: shell },
    files: {
      ...files,
      "home/.bashrc": "export FROM_RC=rc\n",
      "home/.bash_profile": ". ~/.bashrc\n",
      "home/.zshrc": "export FROM_RC=rc\n",
      "etc/passwd": `root:x:0:0::/root:/bin/bash\ndev:x:1000:1000::/home/dev:${shell}\n`,
    },
    earlierCommands: [
      `${report("before")}; touch asked; ${waitFor("allowed")}`,
      `${report("after")}; DATABASE_URL=own ${shell} -c 'echo "child=$DATABASE_URL"'; touch used; ${waitFor("removed")}`,
    ],
    shell: report("last"),
  });
}

describe.each(["claude", "codex"])("%s", (agent) => {
  const cases = [...Object.keys(LEVELS).map((level) => [level, "/bin/bash"]), ["mask", "/usr/bin/zsh"]];
  for (const [level, shell] of cases) {
    itWith(...MACHINE_NEEDS, shell)(`${level}, ${shell}: its next command has what was allowed`, async () => {
      const run = await drive(agent, LEVELS[level], shell);
      expectWorked(run);
      const seen = run.toModel.match(/^(before|after|child|last)=.*/gm);
      const usual = /^before=,,(.*)/m.exec(run.toModel)?.[1];
      expect(seen, run.stderr).toEqual([
        `before=,,${usual}`,
        `after=url,grant,${usual}`,
        "child=own",
        `last=,grant,${usual}`,
      ]);
      if (agent === "codex" && level !== "sandbox") expect(usual).toBe("rc");
    });
  }
});
