# axios, wget and a WebSocket get a bound secret swapped in, and a message that repeats it is masked.
# modes: default
# needs: openssl wget /var/tmp/envgate-extras/clients/ready
hosts api.shop.test && bind_shop_key && export NODE_PATH=$CLIENTS
serve '(request, reply) => reply.end(request.headers.authorization === process.env.SECRET ? "signed " : "plain ")' \
  'new (require("ws").Server)({ server }).on("connection", (socket, { headers }) =>
    socket.on("message", (text) => socket.send(`${text} ${headers.authorization === process.env.SECRET} ${headers.authorization}`)))'
cat >client.js <<'JS'
const headers = { authorization: process.env.SHOP_KEY };
require("axios").get("https://api.shop.test/", { headers }).then(({ data }) => {
  const { port, username, password } = new URL(process.env.HTTPS_PROXY);
  const signIn = { "proxy-authorization": `Basic ${btoa(`${username}:${password}`)}` };
  const tunnel = require("http").request({ host: "127.0.0.1", port, method: "CONNECT", path: "api.shop.test:443", headers: signIn });
  tunnel.end().on("connect", (_, socket) => {
    const createConnection = () => require("tls").connect({ socket, servername: "api.shop.test" });
    const web = new (require("ws"))("wss://api.shop.test/", { headers, createConnection });
    web.on("open", () => web.send("hello")).on("message", (text) => console.log(data + text) + process.exit());
  });
});
JS
out=$(eg sh -c 'wget -qO- --header "Authorization: $SHOP_KEY" https://api.shop.test/ && node client.js' 2>&1)
[[ $out == 'signed signed hello true ***'* && $out != *$SECRET* ]] || fail "$out"
