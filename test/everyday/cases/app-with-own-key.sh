# The project's own program calls the same API with its own key, and is answered.
# modes: guard default
stand_in
put app.js 'fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", headers: { "x-api-key": process.argv[2] }, body: "{}" }).then((it) => console.log(it.status));'
status=$(agent "node app.js $OTHER_SECRET")
[ "$status" = 200 ] || fail "the program gets $status"
