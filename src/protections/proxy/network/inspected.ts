// The base URLs whose requests the proxy takes through the mask.
import { hostOf } from "../../../agents/shared/providers";
import { type HostPattern, parsePattern } from "./host-pattern";

export interface InspectedBase extends HostPattern {
  /** With no final slash. */
  readonly path: string;
  readonly isSecure: boolean;
}

export const inspectedBases = (baseUrls: readonly string[]): InspectedBase[] =>
  baseUrls.flatMap((url) => {
    const host = parsePattern(hostOf(url)[0] ?? "");
    if (!host) return [];
    const { pathname, protocol } = new URL(url);
    return { ...host, port: host.port ?? 443, path: pathname.replace(/\/+$/, ""), isSecure: protocol === "https:" };
  });
