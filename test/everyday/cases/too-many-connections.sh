# A client that opens more connections than envgate can hold loses its own, and another client is still served.
# modes: default
# needs: openssl curl prlimit
hosts api.shop.test busy.test && bind_shop_key && serve '(request, reply) => reply.end("ok")'
cat >flood.js <<'JS'
const { port, username, password } = new URL(process.env.HTTPS_PROXY);
const text = `CONNECT busy.test:443 HTTP/1.1\r\nProxy-Authorization: Basic ${btoa(`${username}:${password}`)}\r\n\r\n`;
let left = 200;
(function next() {
  if (left-- === 0) return require("fs").writeFileSync("flooded", "");
  require("net").connect(port, "127.0.0.1").on("error", () => {}).once("data", next).write(text);
})();
JS
out=$(prlimit --nofile=256 "$EG" run -q -- sh -c 'node flood.js >/dev/null 2>&1 & until [ -e flooded ] || ! kill -0 $!; do sleep .1; done
  curl -sS https://api.shop.test/ https://busy.test/; kill $!' 2>&1)
[ "$out" = okok ] && [ -e flooded ] || fail "$out"
