// The `.cmd` files that package managers write for a command. `target` is relative to the file.
const crlf = (text) => text.replaceAll("\n", "\r\n");

const NPM_HEAD = `@ECHO off
GOTO start
:find_dp0
SET dp0=%~dp0
EXIT /b
:start
SETLOCAL
CALL :find_dp0
`;

export const npmShim = (target, flags = "") =>
  crlf(`${NPM_HEAD}
IF EXIST "%dp0%\\node.exe" (
  SET "_prog=%dp0%\\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" ${flags} "%dp0%\\${target}" %*
`);

export const npmProgramShim = (target) => crlf(`${NPM_HEAD}"%dp0%\\${target}"   %*\n`);

export const yarnShim = (target) =>
  crlf(`@IF EXIST "%~dp0\\node.exe" (
  "%~dp0\\node.exe"  "%~dp0\\${target}" %*
) ELSE (
  @SETLOCAL
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\\${target}" %*
)`);

/** What `yarn global add` writes: it leads to another shim. */
export const yarnGlobalShim = (target) => crlf(`@"%~dp0\\${target}"   %*\n`);

export const pnpmShim = (target, nodePath) =>
  crlf(`@SETLOCAL
@IF NOT DEFINED NODE_PATH (
  @SET "NODE_PATH=${nodePath}"
) ELSE (
  @SET "NODE_PATH=${nodePath};%NODE_PATH%"
)
@IF EXIST "%~dp0\\node.exe" (
  "%~dp0\\node.exe"  "%~dp0\\${target}" %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\\${target}" %*
)
`);
