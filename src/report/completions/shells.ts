import { bash } from "./bash";
import { fish } from "./fish";
import { powershell } from "./powershell";
import { zsh } from "./zsh";

/** `file` is the name that the shell looks for in its completion folders. */
export const SHELLS = [
  { name: "bash", file: "envgate.bash", script: bash },
  { name: "zsh", file: "_envgate", script: zsh },
  { name: "fish", file: "envgate.fish", script: fish },
  { name: "powershell", file: "envgate.ps1", script: powershell },
] as const;
