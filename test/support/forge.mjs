// Serves a GitHub, an npm registry and a plain API on port 443 while one command runs, and prints what happened.
// Port 22 only notes a client's greeting. It must be started in namespaces of its own, where those names lead to loopback.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import net from "node:net";
import { buffer, text } from "node:stream/consumers";

const { folder, token, command, env, isFullGithub } = JSON.parse(fs.readFileSync(0, "utf8"));
const requests = [];
const api = isFullGithub && (await import("./github-api.mjs")).githubApi((name) => requests.push(name));

function git(request, response, body, url) {
  const variables = {
    PATH: env.PATH,
    GIT_PROJECT_ROOT: folder,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "me",
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers["content-type"] ?? "",
  };
  const { stdout } = spawnSync("git", ["http-backend"], { env: variables, input: body });
  response.setHeader("content-type", /content-type: (\S+)/i.exec(stdout.toString("latin1"))?.[1] ?? "text/plain");
  response.end(stdout.subarray(stdout.indexOf("\r\n\r\n") + 4));
}

function graphql({ query }) {
  if (query.includes("createPullRequest")) {
    return { createPullRequest: { pullRequest: { id: "1", url: "https://github.com/me/app/pull/1" } } };
  }
  if (query.includes("pullRequests(")) return { repository: { pullRequests: { nodes: [] } } };
  const repository = { id: "1", name: "app", owner: { login: "me" }, defaultBranchRef: { name: "main" } };
  return { repository: { ...repository, viewerPermission: "WRITE" } };
}

function reply({ hostname, pathname }, body) {
  if (pathname.endsWith("/graphql")) return { data: graphql(JSON.parse(body)) };
  if (pathname.endsWith("/objects/batch")) return { objects: JSON.parse(body).objects };
  if (pathname.includes("/security/")) return {};
  if (hostname !== "npm.corp.test") return { login: "me" };
  const shasum = createHash("sha1")
    .update(fs.readFileSync(`${folder}/lib.tgz`))
    .digest("hex");
  const dist = { tarball: `https://${hostname}/@me/lib/-/lib-1.0.0.tgz`, shasum };
  const version = { name: "@me/lib", version: "1.0.0", dist };
  return {
    name: "@me/lib",
    "dist-tags": { latest: "1.0.0" },
    versions: { "1.0.0": version },
    time: { "1.0.0": "2020-01-01T00:00:00Z" },
  };
}

async function answer(request, response) {
  const url = new URL(request.url, `https://${request.headers.host}`);
  const body = await buffer(request);
  const [scheme, given = ""] = (request.headers.authorization ?? "").split(" ");
  const isSignedIn = (scheme === "Basic" ? atob(given).split(":")[1] : given) === token;
  requests.push(`${isSignedIn ? "signed" : "unsigned"} ${request.method} ${url.host}${url.pathname}`);
  if (api && url.hostname.endsWith(".windows.net")) return api(url, body, response);
  if (!isSignedIn) return response.writeHead(401, { "www-authenticate": 'Basic realm="forge"' }).end();
  if (/\.git\/(info\/refs|git-)/.test(url.pathname)) return git(request, response, body, url);
  if (api) return api(url, body, response);
  if (url.pathname.endsWith(".tgz")) return response.end(fs.readFileSync(`${folder}/lib.tgz`));
  response.setHeader("content-type", "application/json").end(JSON.stringify(reply(url, body)));
}

const [key, cert] = ["key", "cert"].map((name) => fs.readFileSync(`${folder}/${name}.pem`));
await once(https.createServer({ key, cert }, answer).listen(443, "127.0.0.1"), "listening");
const noteGreeting = (socket) =>
  socket.once("data", (greeting) => {
    requests.push(String(greeting));
    socket.end();
  });
await once(net.createServer(noteGreeting).listen(22, "127.0.0.1"), "listening");
const child = spawn(command[0], command.slice(1), { env, stdio: ["ignore", "pipe", "pipe"] });
const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
process.stdout.write(JSON.stringify({ status, stdout, stderr, requests }), () => process.exit());
