// Reads the `.cmd` file that npm, pnpm or yarn writes for a package's command. Pure: the text is given.
import { win32 } from "node:path";

export interface NpmShim {
  /** The package's script or program. */
  readonly target: string;
  /** How a script is run. Undefined if the target is a program. */
  readonly node?: { readonly path: string; readonly flags: readonly string[] };
  /** The folders that pnpm puts first in NODE_PATH. */
  readonly nodePath?: string;
}

/** The lines of these shims that change nothing for the command. */
const BOILERPLATE = new RegExp(
  `^(${[
    "echo off|setlocal|endlocal|goto start|:start|:find_dp0|call :find_dp0|set dp0=%~dp0|exit /b( %errorlevel%)?",
    String.raw`if exist "%~?dp0%?\\node\.exe" \(|if not defined NODE_PATH \(|\) else \(|\)`,
    String.raw`set "_prog=(%dp0%\\node\.exe|node)"|set PATHEXT=%PATHEXT:;\.JS;=;%`,
    'set "NODE_PATH=[^"%]*;%NODE_PATH%"',
  ].join("|")})?$`,
  "i",
);
const NODE_PATH = /^set "NODE_PATH=([^"%]*)"$/i;
/** npm's way to leave the batch file before the command starts. */
const LEAVE = /^endlocal & goto #_undefined_# 2>nul \|\| title %COMSPEC% & (set PATHEXT=%PATHEXT:;\.JS;=;% & )?/i;
const NODE = String.raw`node|"%_prog%"|"%~dp0\\node\.exe"|"(?<pinned>[a-z]:[^"%]*\\node\.exe)"`;
const TARGET = String.raw`"(?:%~?dp0%?\\(?<relative>[^"%]+)|(?<absolute>[a-z]:\\[^"%]+))"`;
const CALL = new RegExp(String.raw`^(?:(?<node>${NODE}) +(?<flags>(?:-[\w=.,:/-]+ +)*))?${TARGET} +%\*$`, "i");

/** Undefined if any line does something else, as in a file that its user has edited. */
export function parseNpmShim(path: string, text: string): NpmShim | undefined {
  const lines = text.split("\n").map((line) => line.trim().replace(/^@/, "").replace(LEAVE, ""));
  const nodePath = lines.map((line) => NODE_PATH.exec(line)?.[1]).find(Boolean);
  const others = lines.filter((line) => !BOILERPLATE.test(line) && !NODE_PATH.test(line));
  const calls = others.map((line) => CALL.exec(line)?.groups);
  const [call] = calls;
  // A shim has one call, or the same one with and without the Node that lies beside it.
  const isSame = (other: typeof call): boolean =>
    other !== undefined && ["relative", "absolute", "flags"].every((part) => other[part] === call?.[part]);
  const mostCalls = lines.some((line) => /^if exist/i.test(line)) ? 2 : 1;
  if (!call || calls.length > mostCalls || !calls.every(isSame)) return undefined;

  const folder = win32.dirname(path);
  const target = call.absolute ?? win32.join(folder, call.relative ?? "");
  if (!call.node) return /\.(exe|com|cmd|bat)$/i.test(target) ? { target, nodePath } : undefined;
  const node = { path: call.pinned ?? win32.join(folder, "node.exe"), flags: call.flags?.match(/\S+/g) ?? [] };
  return { target, node, nodePath };
}
