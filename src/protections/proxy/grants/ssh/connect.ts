/**
 * ssh's ProxyCommand under an allowlist. It runs inside, and finds envgate's proxy as every other client does. An
 * allowed port on loopback is reached without the proxy.
 */
export const CONNECT_SCRIPT = `const [host, port] = process.argv.slice(2);
function fail(reason) {
  console.error(reason);
  process.exit(1);
}
function join(socket) {
  socket.on("error", (error) => fail("envgate: " + error.code)).on("close", () => process.stdin.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
}
function tunnel({ hostname, port: proxyPort, username, password }) {
  const path = host + ":" + port;
  const headers = { host: path, "proxy-authorization": "Basic " + btoa(username + ":" + password) };
  require("node:http")
    .request({ hostname, port: proxyPort, method: "CONNECT", path, headers })
    .on("error", (error) => fail("envgate: cannot reach the proxy (" + error.code + ")"))
    .on("connect", (reply, socket, head) => {
      if (reply.statusCode !== 200) fail(reply.statusMessage);
      process.stdout.write(head);
      join(socket);
    })
    .end();
}
if (process.env.NO_PROXY.split(",").includes(host)) join(require("node:net").connect(port, host));
else tunnel(new URL(process.env.HTTPS_PROXY));
`;
