/** ssh's ProxyCommand under an allowlist. It runs inside, and finds envgate's proxy as every other client does. */
export const CONNECT_SCRIPT = `const target = process.argv.slice(2).join(":");
const { hostname, port, username, password } = new URL(process.env.HTTPS_PROXY);
const login = Buffer.from(decodeURIComponent(username + ":" + password)).toString("base64");
const headers = { host: target, "proxy-authorization": "Basic " + login };
function fail(reason) {
  console.error(reason);
  process.exit(1);
}
require("node:http")
  .request({ hostname, port, method: "CONNECT", path: target, headers })
  .on("error", (error) => fail("envgate: cannot reach the proxy (" + error.code + ")"))
  .on("connect", (reply, socket, head) => {
    if (reply.statusCode !== 200) fail(reply.statusMessage);
    process.stdout.write(head);
    socket.on("error", () => process.exit(1)).on("close", () => process.stdin.destroy());
    process.stdin.pipe(socket).pipe(process.stdout);
  })
  .end();
`;
