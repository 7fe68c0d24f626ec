// Lets `envgate allow` reach this launch. The work itself is loaded only when it is first asked for.
import { basename } from "node:path";
import { GREETING, register } from "../allow/running";
import { projectOf } from "../allow/store";
import { UserError } from "../base/errors";
import type { LaunchState, LaunchUpdater } from "./update";

export async function offerUpdates(state: LaunchState): Promise<void> {
  const { context, facts } = state;
  // This runs git, and only the context's PATH is free of folders that the agent can write.
  if (facts.profile.traits.isConfined)
    await (await import("../protections/proxy/grants/remotes")).noteRemotesAtStart(context.facts);
  let updater: Promise<LaunchUpdater> | undefined;
  try {
    const socket = await context.listen(GREETING, async (connection) => {
      updater ??= import("./update").then(({ LaunchUpdater }) => new LaunchUpdater(state));
      connection.end(JSON.stringify(await (await updater).update()));
    });
    const name = facts.recognition?.agent.id ?? basename(facts.command[0] ?? "");
    context.supervisor.defer(register(facts.host, { socket, name, project: projectOf(facts.host, facts.root) }));
  } catch (error) {
    // Where envgate cannot write its own folders, `envgate allow` cannot store anything either.
    if (!(error instanceof UserError)) throw error;
  }
}
