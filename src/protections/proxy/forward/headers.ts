// The headers that are not passed on.
import type { IncomingHttpHeaders } from "node:http";

const HOP_BY_HOP = /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** Servers and gateways let such headers replace the method, the path or the host that the key goes on to. */
const REROUTING =
  /^(forwarded|x-(forwarded|original|rewrite|envoy)-.*|x-http-method|.*-(method-override|host|(base|target)-ur[il])|x-portkey-(config|provider))$/;

export const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));

export const withoutRerouting = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !REROUTING.test(name.replaceAll("_", "-"))));

export const announcesBody = (headers: IncomingHttpHeaders): boolean =>
  "transfer-encoding" in headers || Number(headers["content-length"]) > 0;
