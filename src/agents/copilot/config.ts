import { filesIn } from "../shared/user-files";

export const copilotFile = filesIn("COPILOT_HOME", ".copilot");
