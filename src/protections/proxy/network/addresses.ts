// Which addresses an allowed name may lead to.
import type { BlockList } from "node:net";
import { withoutBrackets } from "./host-pattern";

/** How far a connection may go. A wildcard gives `public`, an exact entry `private`, and no allowlist `any`. */
export type Reach = "public" | "private" | "any";

/** With the cloud metadata services that are outside the link-local ranges. */
const LINK_LOCAL = ["169.254.0.0/16", "fe80::/10", "100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32"];

const NOT_PUBLIC = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12", "192.0.0.0/24", "192.168.0.0/16"],
  ...["198.18.0.0/15", "224.0.0.0/3", "::/96", "64:ff9b:1::/48", "2001::/32", "fc00::/7", "fec0::/10", "ff00::/8"],
];

/** An IPv4 range as IPv6 can carry it: mapped, compatible, translated, NAT64 and 6to4. */
function inIpv6(address: string, bits: number): [string, number][] {
  const hex = Buffer.from(address.split(".").map(Number)).toString("hex");
  const groups = `${hex.slice(0, 4)}:${hex.slice(4)}`;
  const atEnd = ["::ffff:", "::", "::ffff:0:", "64:ff9b::"].map((it): [string, number] => [it + groups, 96 + bits]);
  return [...atEnd, [`2002:${groups}::`, 16 + bits]];
}

function blockListOf(ranges: readonly string[]): BlockList {
  const list = new (process.getBuiltinModule("node:net").BlockList)();
  for (const [address = "", length] of ranges.map((range) => range.split("/"))) {
    const bits = Number(length);
    const isIpv6 = address.includes(":");
    list.addSubnet(address, bits, isIpv6 ? "ipv6" : "ipv4");
    for (const [carried, prefix] of isIpv6 ? [] : inIpv6(address, bits)) list.addSubnet(carried, prefix, "ipv6");
  }
  return list;
}

let lists: Record<"linkLocal" | "notPublic", BlockList> | undefined;

/** What keeps a connection of this reach from the address, if anything. */
export function addressObstacle(written: string, reach: Reach): "link-local" | "private" | undefined {
  if (reach === "any") return undefined;
  lists ??= { linkLocal: blockListOf(LINK_LOCAL), notPublic: blockListOf(NOT_PUBLIC) };
  const address = withoutBrackets(written).replace(/%.*/, "");
  const family = address.includes(":") ? "ipv6" : "ipv4";
  if (lists.linkLocal.check(address, family)) return "link-local";
  return reach === "public" && lists.notPublic.check(address, family) ? "private" : undefined;
}
