// Whether daily work can go on under this plan. These checks read files and ask git, and contact nothing.
import { gitRemote } from "./git-remote";
import { gitSigning } from "./git-signing";
import { mcp } from "./mcp";
import { registry } from "./registry";

export const WORK_CHECKS = [mcp, gitSigning, gitRemote, registry];
