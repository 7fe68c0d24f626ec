import { filesIn } from "../shared/user-files";

export const geminiFile = filesIn("GEMINI_CLI_HOME", "", ".gemini");
