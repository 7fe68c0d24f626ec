# With the upstream down, each retry of a large request on one connection is answered.
# modes: isolated
mkdir ~/bin && cat >~/bin/claude <<'JS' && chmod +x ~/bin/claude
#!/usr/bin/env node
const { ANTHROPIC_BASE_URL: base, ANTHROPIC_API_KEY: key } = process.env;
(async () => {
  for (let i = 0; i < 6; i++) {
    const request = { method: "POST", headers: { "x-api-key": key }, body: "a".repeat(1e6), signal: AbortSignal.timeout(3000) };
    console.log(await fetch(`${base}/v1/messages`, request).then(async (it) => (await it.text(), it.status), (error) => error.name));
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
})();
JS
out=$(PATH=~/bin:$PATH ANTHROPIC_API_KEY=${SECRET} ANTHROPIC_BASE_URL=http://127.0.0.1:18080 eg claude)
[[ $out == *502* && $out != *Timeout* ]] || fail got $out
