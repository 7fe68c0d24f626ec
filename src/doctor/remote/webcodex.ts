import { UserError } from "../../base/errors";
import { expandPath, type Host } from "../../base/host";
import { Secret } from "../../base/secret";
import { readBytes } from "../../system/files";
import { decodeText } from "../../system/text";
import { postJson } from "./post";
import { MARKER, requireMarker } from "./webcodex-reply";

export interface WebcodexOptions {
  readonly serverUrl: string;
  readonly userTokenFile: string;
  readonly project: string;
}

function endpointOf(serverUrl: string): URL {
  const url = URL.canParse(serverUrl) ? new URL(serverUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError("--server-url is not an http or https URL", "Give one such as https://webcodex.example.com.");
  }
  if (url.username || url.password || url.search) {
    throw new UserError("--server-url holds a login or a query", "Remove it: the token comes only from its file.");
  }
  if (url.protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new UserError("the token goes over plain HTTP only to loopback", "Use https, or a tunnel to 127.0.0.1.");
  }
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/api/tools/call`;
  return url;
}

/** A missing file is not named, since the token itself may have been typed in its place. */
function readToken(host: Host, file: string): Secret {
  const path = expandPath(host, file, host.cwd);
  const bytes = readBytes(path, { allowPipe: /^\/(dev|proc\/self)\/fd\/\d+$/.test(path) });
  const remedy = "Give --user-token-file a file that holds only the user token.";
  if (!bytes) throw new UserError("the token file does not exist", remedy);
  const token = decodeText(bytes).trim();
  if (token === "") throw new UserError("the token file is empty", remedy);
  if (!/^[!-~]{1,8192}$/.test(token)) throw new UserError("the token file does not hold a single token", remedy);
  return new Secret(token);
}

/** Has the server's agent print a marker, and returns the milliseconds that took. Any failure is a `UserError`. */
export async function webcodexRoundtrip(host: Host, options: WebcodexOptions): Promise<number> {
  const url = endpointOf(options.serverUrl);
  const token = readToken(host, options.userTokenFile);
  const call = { tool: "run_shell", params: { project: options.project, command: `printf ${MARKER}` } };
  const start = performance.now();
  requireMarker(await postJson(url, token, call), token);
  return performance.now() - start;
}
