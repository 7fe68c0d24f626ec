// How a host is written in the allowlist, for a bound secret and in a request. Each gets one spelling here.

export interface Target {
  /** In lower case and ASCII, with no final dot. An IPv6 address keeps its brackets. */
  readonly name: string;
  readonly port: number;
}

export interface HostPattern {
  readonly name: string;
  /** It stands for every name under `name`, and not for `name` itself. */
  readonly isWildcard: boolean;
  /** Undefined stands for the web's two ports. */
  readonly port: number | undefined;
}

const PARTS = /^(\*\.)?(\[[\da-f:.]+\]|[^\s/:@?#\\*%[\]]+)(?::(\d{1,5}))?$/i;
const NAME = /^(\[.+\]|\w[\w-]{0,62}(\.\w[\w-]{0,62})*)$/;
const LONGEST_NAME = 253;

export const isPort = (port: number): boolean => Number.isInteger(port) && port >= 1 && port <= 65_535;

export const isAddress = (name: string): boolean => /^(\[.*|[\d.]+)$/.test(name);

export const isLoopbackName = (name: string): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(name);

export const withoutBrackets = (name: string): string => name.replace(/^\[|\]$/g, "");

export function parsePattern(text: string): HostPattern | undefined {
  const [, star, written, digits] = PARTS.exec(text) ?? [];
  if (!written || !URL.canParse(`http://${written}`)) return undefined;
  // The URL parser also turns 0x7f.1 and 2130706433 into the addresses that they are.
  const name = new URL(`http://${written}`).hostname.replace(/\.$/, "");
  const port = digits === undefined ? undefined : Number(digits);
  if (!NAME.test(name) || name.length > LONGEST_NAME || (port !== undefined && !isPort(port))) return undefined;
  return star && isAddress(name) ? undefined : { name, isWildcard: star !== undefined, port };
}

export function parseTarget(text: string, defaultPort?: number): Target | undefined {
  const pattern = parsePattern(text);
  const port = pattern?.port ?? defaultPort;
  return pattern && !pattern.isWildcard && port !== undefined ? { name: pattern.name, port } : undefined;
}

const isWebPort = (port: number): boolean => port === 443 || port === 80;

export function matches({ name, isWildcard, port }: HostPattern, target: Target): boolean {
  const isPortRight = port === undefined ? isWebPort(target.port) : port === target.port;
  return isPortRight && (isWildcard ? target.name.endsWith(`.${name}`) : target.name === name);
}

/** As `--allow-host` takes it. */
export const hostText = ({ name, port, isWildcard }: Partial<HostPattern>): string =>
  `${isWildcard ? "*." : ""}${name}${port === undefined || isWebPort(port) ? "" : `:${port}`}`;
