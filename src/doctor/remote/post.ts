import type { LookupFunction } from "node:net";
import { errorCode, UserError } from "../../base/errors";
import type { Secret } from "../../base/secret";
import { MIB } from "../../system/files";

const TIMEOUT_SECONDS = 20;

export interface Reply {
  readonly status: number;
  readonly body: string;
}

/** Plain HTTP is allowed for `localhost`, so that name must resolve to loopback whatever DNS says. */
const lookUpLoopback: LookupFunction = (_, { all }, done) => {
  const addresses = [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ];
  process.nextTick(() => (all ? done(null, addresses) : done(null, "127.0.0.1", 4)));
};

/** One request, bounded in time and size. It follows no redirect and uses no proxy. */
export function postJson(url: URL, token: Secret, document: unknown): Promise<Reply> {
  const { request } = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
  const headers = { authorization: `Bearer ${token.reveal()}`, "content-type": "application/json" };
  const lookup = url.hostname === "localhost" ? lookUpLoopback : undefined;
  return new Promise((resolve, reject) => {
    const call = request(url, { method: "POST", headers, agent: false, lookup, rejectUnauthorized: true });
    const fail = (message: string, remedy = "Check --server-url, and that the server is running."): void => {
      clearTimeout(timer);
      reject(new UserError(message, remedy));
      call.destroy();
    };
    const timer = setTimeout(() => fail(`timeout: no answer within ${TIMEOUT_SECONDS} s`), TIMEOUT_SECONDS * 1000);
    call.on("error", (error) => fail(`cannot reach the server (${errorCode(error)})`));
    call.on("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > MIB) fail("the server sent more than 1 MiB");
        else chunks.push(chunk);
      });
      response.on("error", (error) => fail(`the server's reply broke off (${errorCode(error)})`));
      response.on("end", () => {
        clearTimeout(timer);
        resolve({ status: response.statusCode ?? 0, body: Buffer.concat(chunks).toString() });
      });
    });
    call.end(JSON.stringify(document));
  });
}
