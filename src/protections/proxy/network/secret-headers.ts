// Which of a request's headers a bound secret may be put in. It is pure.
import { words } from "../../../base/glob";

/** Hosts keep these with an object, put them in a log that their user can read, or send them on. */
const STORED = words(`user-agent referer origin from via link location destination slug range prefer baggage
  content-.* accept.* if-.* cache-control sec-websocket-key trace(parent|state) x-(forwarded|real|stainless)-.*
  (?!grpc-).*-meta(data)?(-.*)? x-amz-(?!security-token$|access-token$).* x-ms-(?!authorization).*
  (.*-)?(request|correlation|trace|invocation)-?id (.*-)?idempotency-key`);

/** A header that ends so holds a person's text, or says where to send something. */
const STORED_ENDINGS = words(`title name filename path description message note comment reason label labels tag tags
  tagging args? ur[il] callback webhook email referer info`);

const IS_STORED = new RegExp(`^(${STORED.join("|")}|(.*-)?(${STORED_ENDINGS.join("|")}))$`);

export const mayCarrySecret = (header: string): boolean => !IS_STORED.test(header.replaceAll("_", "-"));
