// Ways round the filter. Each check gives one row, with names and paths only.
import { commandFiles } from "./command-files";
import { credentialFiles } from "./credential-files";
import { dotenv, shell } from "./exports";
import { home } from "./home";
import { git, redirect } from "./project-settings";
import { shim } from "./shim";
import { subscription } from "./subscription";

export const BYPASS_CHECKS = [shell, dotenv, home, credentialFiles, git, commandFiles, redirect, subscription, shim];
