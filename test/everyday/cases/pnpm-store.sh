# pnpm add works inside and outside on one node_modules.
# modes: guard
# needs: pnpm
put package.json '{"name":"app"}'
for name in one two three; do put package/package.json "{\"name\":\"$name\",\"version\":\"1.0.0\"}" && tar czf $name.tgz package; done
pnpm add --offline ./one.tgz || unfit pnpm
eg pnpm add --offline ./two.tgz || fail "it fails inside"
pnpm add --offline ./three.tgz || fail "it then fails outside"
