// The steps of the GitHub Action and the GitLab recipe. It is one file, so that an agent cannot change a part of it
// that is yet to be loaded.
import { printBaseConfig as printConfig } from "./ci/base-config";
import { runJob as run } from "./ci/job";
import { launchAgent as launch } from "./ci/launch";
import { withPlainErrors } from "./commands/main";

// Left unhandled, this opens Node's inspector in the process that holds the secrets.
process.on("SIGUSR1", () => {});

const args = process.argv.slice(2);

export const printBaseConfig = (): void => withPlainErrors("", printConfig);
export const runJob = (): void => withPlainErrors("", () => run(args));
export const launchAgent = (): void => withPlainErrors("run", () => launch(args));
