import { words } from "../base/glob";
import type { Agent } from "./agent";
import type { GuardContext, GuardRecipe } from "./guard";
import { userFile } from "./shared/user-files";

/** Where agents commonly keep their conversations. */
const USUAL_RECORDS = ["sessions", "projects", "chats", "history*", "user-history", "logs", "*.db*", "*.sqlite*"];

/** What agents commonly write in every launch. */
const USUAL_WORKING_FILES =
  words(`cache .cache *-cache *_cache *-cache.json *_cache.json locks *.lock *.log *.pid *.tmp .tmp tmp
  installation_id version.json`);

function ownRecipe(agent: Agent, context: GuardContext): GuardRecipe | undefined {
  if (agent.guard) return agent.guard(context);
  const [home] = Object.entries(agent.homes ?? {});
  if (!home) return undefined;
  const at = (name: string): string => userFile(context, ...home, name);
  const signIn = ["auth.json", "credentials.json"].find((name) => context.list(at("")).includes(name));
  return {
    folder: at(""),
    hidden: USUAL_RECORDS,
    dotenv: at(".env"),
    signIn: signIn ? { file: at(signIn) } : undefined,
    // A refresh that reached only a copy would sign the user out.
    conversations: context.list(at("")).includes("credentials") ? [at("credentials")] : [],
  };
}

/** Undefined for an agent whose folder is not known. */
export function guardRecipe(agent: Agent, context: GuardContext): GuardRecipe | undefined {
  const recipe = ownRecipe(agent, context);
  return recipe && { ...recipe, workingFiles: [...USUAL_WORKING_FILES, ...(recipe.workingFiles ?? [])] };
}
