// Each alternative starts with a literal and repeats a bounded number of times or once for each word, which keeps the
// search linear. doctor/remote/probe.ts has the commonest of these as shell patterns: add a widely used one there too.
const SHAPES = [
  /sk-(?:ant|proj|admin|svcacct|or|live|test)[\w-]{12}/,
  /sk-(?=[\w-]{0,40}\d)[\w-]{0,12}[A-Za-z\d]{16}/,
  /[sr]k_(?:live|test)_\w{10}/,
  /(?:gh[pousr]|hf|npm|gsk|r8|whsec|lin_api|ntn|sbp|shp(?:at|ss|ca|pa)|do[opr]_v1|dckr_pat|rubygems)_[A-Za-z\d]{20}/,
  /(?:bk(?:ua|ct|ar|aa|aj)|sq[apu]|CCI(?:PAT|PRJ)|nf[pcoub]|lsv2_(?:pt|sk)|sb_secret|fm2)_[A-Za-z\d+/]{20}/,
  /(?:ory_(?:at|rt|pat)|packagist_[a-z]{3})_[\w-]{24}/,
  /github_pat_\w{20}/,
  /gl(?:pat|dt|rtr?|cbt|ptt|oas|soat|ft|imt|agent|ffct|wt)-[\w-]{16}/,
  /(?:glsa|glc|sntry[su]|ops|pul|tskey|nvapi|pplx|xai|tvly|pscale_(?:tkn|pw))[_-][\w-]{0,20}[A-Za-z\d]{24}/,
  /(?:xox[abeoprs]|xapp)-[A-Za-z\d-]{10}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/,
  /AIza[\w-]{30}/,
  /(?:ya29|hv[sbr]|dp\.(?:st|pt|sa|ct))\.[\w.-]{20}/,
  /GOCSPX-[\w-]{20}/,
  /SG\.[\w-]{16,32}\.[\w-]{16}/,
  /pypi-[\w-]{0,8}[A-Za-z\d]{24}/,
  /(?:dapi[\da-f]{32}|PMAK-[\da-f]{24}|ATATT[\w-]{20})/,
  /AGE-SECRET-KEY-1[A-Z\d]{20}/,
  /\d{8,10}:AA[\w-]{33}/,
  /(?<![_-])eyJ[\w-]{10,}\.eyJ[\w-]{8}/,
];

const TOKEN = new RegExp(`(?<![A-Za-z\\d])(?:${SHAPES.map((shape) => shape.source).join("|")})[\\w.+/=-]*`, "g");

export const findTokens = (text: string): string[] => (text.length < 15 ? [] : (text.match(TOKEN) ?? []));

export const hasAdminToken = (text: string): boolean => /(?<![A-Za-z\d])sk-(admin-|ant-admin)[\w-]/.test(text);

/** Base64 of a Java keystore, or of a DER key or PKCS #12 bundle: unlike a certificate, those open with a version. */
const BINARY_KEY = /^(MI[IJ][A-Za-z\d+/]{2}[AQgw]IBA|\/u3\+7Q)[A-Za-z\d+/]{40}/;

/** A JSON Web Key is private if it has the member `d`, and symmetric if it has `k`. */
const isSecretJwk = (text: string): boolean => text.includes('"kty"') && /"[dk]"\s?:\s?"[\w-]{16}/.test(text);

export const hasPrivateKey = (text: string): boolean =>
  BINARY_KEY.test(text) ||
  isSecretJwk(text) ||
  /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY|PuTTY-User-Key-File-\d/.test(text);
