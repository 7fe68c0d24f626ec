# Java gets a bound secret swapped in, and still reaches another host whose authority only its own store has.
# modes: default guard
# needs: openssl java keytool
hosts api.shop.test other.test && trust_in_java && bind_shop_key
serve '(request, reply) => reply.end(request.headers.authorization === "Bearer " + process.env.SECRET ? "signed " : "plain ")'
cat >Get.java <<'JAVA'
class Get {
  public static void main(String[] urls) throws Exception {
    for (String url : urls) {
      var connection = new java.net.URL(url).openConnection();
      connection.setRequestProperty("Authorization", "Bearer " + System.getenv("SHOP_KEY"));
      System.out.print(new String(connection.getInputStream().readAllBytes()));
    }
  }
}
JAVA
[ "$MODE" = guard ] && HOW+=(--allow-host other.test)
out=$(eg java Get.java https://api.shop.test/ https://other.test/ 2>"$W/said")
[ "$out" = 'signed plain ' ] || fail "$out $(head -3 "$W/said")"
