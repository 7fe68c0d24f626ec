// Finds the token for each GitHub host that the launch needs.
import { UserError } from "../../../../base/errors";
import { Secret } from "../../../../base/secret";
import { query } from "../../../../system/helper";
import { helperEnv } from "../../../../system/helper-env";
import { warn } from "../../../../system/messages";
import { findProgram } from "../../../../system/program";
import type { LaunchFacts } from "../../../facts";
import { hasVariable, userVariable } from "../grant";
import type { Remote } from "../remotes";
import { isAtHost, knownHosts, namedHost, tokenVariables } from "./hosts";

export interface GithubAccount {
  readonly host: string;
  /** The token, or the name of the variable that has it. */
  readonly token: Secret | string;
}

async function askGh(facts: LaunchFacts, program: string, host: string): Promise<Secret | undefined> {
  const folder = userVariable(facts, "GH_CONFIG_DIR");
  const env = helperEnv(facts.host, "permissive", folder ? { GH_CONFIG_DIR: folder } : {});
  const argv = ["gh", "auth", "token", "--hostname", host];
  // Not in the project, where a version manager's shim would read settings that an agent can write.
  const { exitCode, stdout } = await query({ program, argv, env, cwd: "/" });
  return exitCode === 0 && /^[!-~]+$/.test(stdout.trim()) ? new Secret(stdout.trim()) : undefined;
}

export async function findAccounts(facts: LaunchFacts, remotes: readonly Remote[]): Promise<GithubAccount[]> {
  const known = knownHosts(facts);
  const used = known.filter((host) => host === namedHost(facts) || remotes.some((it) => isAtHost(it, host)));
  const gh = findProgram("gh", facts.host);
  const accounts: GithubAccount[] = [];
  const failures: UserError[] = [];
  for (const host of used.length > 0 ? used : known.slice(0, 1)) {
    const variables = tokenVariables(host);
    const token = variables.find((name) => hasVariable(facts, name)) ?? (gh && (await askGh(facts, gh, host)));
    if (token) {
      accounts.push({ host, token });
      continue;
    }
    const lastPlace = gh ? "gh auth token gave none" : "gh is not installed";
    failures.push(
      new UserError(
        `the github grant found no token for ${host}: ${variables.join(" and ")} are not set, and ${lastPlace}.`,
        `Run gh auth login, or set ${variables[0]}. For GitHub Enterprise, set GH_HOST too.`,
      ),
    );
  }
  if (accounts.length === 0) throw failures[0];
  for (const { message } of failures) warn(message);
  return accounts;
}
