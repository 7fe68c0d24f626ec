// The script for the remote shell. It sends back each variable's name and one word for the shape of its value.
import { classify, holdsSecret } from "../../policy/detect/classify";
import { randomHex } from "../../system/random";

/**
 * The first pattern that matches gives the shape. Its sample is classified in place of the real value, and a shape
 * without one is always a credential. The token patterns are the commonest of those in policy/detect/tokens.ts.
 */
const SHAPES: readonly (readonly [shape: string, pattern: string, sample: string | undefined])[] = [
  ["blank", "''|[Tt]rue|TRUE|[Ff]alse|FALSE|none|null|withheld-by-envgate", ""],
  ["switch", "0|1|yes|no|on|off|auto|enabled|disabled", "1"],
  ["key", "*'PRIVATE KEY-----'*", undefined],
  ["login", "*://*:?*@*", undefined],
  ["login", "*[Pp]assword=[!\\;\\$]*|*PASSWORD=[!\\;\\$]*|*\\;[Pp][Ww][Dd]=[!\\;\\$]*|*AccountKey=?*", undefined],
  ["token", "gh[pousr]_????????????????????*|github_pat_?*|glpat-?*|xox[abeoprs]-?*|[sr]k_live_?*", undefined],
  [
    "token",
    "sk-????????????????????*|A[KS]IA????????????????|AIza??????????????????????????????*|eyJ*.eyJ*",
    undefined,
  ],
  ["url", "*://*", "https://example.com/"],
  ["path", "/*|./*|'~'/*", "/some/file"],
  ["text", "*[!A-Za-z0-9_+/=.-]*", "some-text"],
  ["long", "????????????????*", "0a1b".repeat(8)],
  ["text", "*[!0-9]*", "some-text"],
  ["number", "*", "4096"],
];

/** The marker is sent in halves, so that a command that only echoes its input does not pass. */
export function makeProbe(): { script: string; marker: string } {
  const nonce = randomHex(8);
  // A line of a multi-line value can look like NAME=…, so only a name that is really set is sent.
  const script = `{
set +avx
printf '\\n%s%s\\n' envgate- ${nonce}
env | while IFS= read -r eg_line; do
  eg_name=\${eg_line%%=*}
  case $eg_name in ''|[0-9]*|eg_*|*[!A-Za-z0-9_]*) continue ;; esac
  eval "eg_set=\\\${$eg_name+yes} eg_value=\\\${$eg_name-}"
  case $eg_set in '') continue ;; esac
  case $eg_value in
${SHAPES.map(([shape, pattern]) => `    ${pattern}) eg_shape=${shape} ;;`).join("\n")}
  esac
  printf '%s %s %s\\n' ${nonce} "$eg_name" "$eg_shape"
done
printf '%s%s\\n' envgate- ${nonce}-end
exit 0
} 2>/dev/null
`;
  return { script, marker: `envgate-${nonce}` };
}

/** `credentials` is undefined if the variables could not be listed. */
export function parseProbeOutput(marker: string, output: string) {
  const lines = output.split(/\r*\n/);
  const variables = lines.flatMap((line) => {
    const [, nonce, name = "", shape] = /^(\w+) (\w{1,200}) (\w+)$/.exec(line) ?? [];
    const known = `envgate-${nonce}` === marker && SHAPES.find(([other]) => other === shape);
    return known ? [{ name, sample: known[2] }] : [];
  });
  const secret = variables.filter(({ name, sample }) => sample === undefined || holdsSecret(classify(name, sample)));
  const isComplete = variables.length > 0 && lines.includes(`${marker}-end`);
  const credentials = isComplete ? [...new Set(secret.map(({ name }) => name))].sort() : undefined;
  return { hasMarker: lines.includes(marker), credentials };
}
