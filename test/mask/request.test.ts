import { randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { fake } from "../support/world";
import { maskerOf, untagged } from "./support";

/** A part with fewer than six different characters is not masked, so no digit comes again until all have come. */
const shuffledDigits = () => [...new Set(`${fake()}0123456789abcdef`)].join("");
const secret = [shuffledDigits(), shuffledDigits(), shuffledDigits()].join("").slice(0, 40);
const bytes = Buffer.from(`PORT=3000\nAPI_TOKEN=${secret}\n`);

describe("parts of a secret", () => {
  it.each([
    [0, 12],
    [7, 30],
    [28, 40],
  ])("masks characters %i to %i", (from, to) => {
    expect(untagged(maskerOf({ A: secret }).text(`got ${secret.slice(from, to)}…`))).toBe("got [envgate:A]…");
  });

  it("leaves what many tokens share: a vendor's prefix and a JWT's header", () => {
    const header = Buffer.from('{"alg":"HS256","typ":"JWT"}').toString("base64url");
    const { text } = maskerOf({ A: fake("sk-ant-api03-", 60), B: `${header}.${header}.${fake()}` });
    const prose = `Keys start with sk-ant-api03- and tokens with ${header}.`;
    expect(text(prose)).toBe(prose);
  });

  it("masks a cut line of a private key, but not the public key that the line holds", () => {
    const line = `Zq7${randomBytes(60).toString("base64")}`.slice(0, 70);
    const { text } = maskerOf({ A: ["-----BEGIN OPENSSH PRIVATE KEY-----", line, "-----END"].join("\n") });
    const publicKey = `ssh-ed25519 AAAAC3Nz${line.slice(10, 53)} pat@laptop`;
    expect(text(publicKey)).toBe(publicKey);
    expect(untagged(text(`2 ${line.slice(0, 30)}`))).toBe("2 [envgate:A]");
  });

  const rows = (render) =>
    Array.from({ length: Math.ceil(bytes.length / 16) }, (_, row) =>
      render(bytes.subarray(row * 16, row * 16 + 16), row * 16),
    );
  const hex = (row, width) =>
    row
      .toString("hex")
      .match(new RegExp(`.{1,${width}}`, "g"))
      .join(" ");
  const column = (row) => row.toString().replaceAll("\n", ".");
  const offset = (at, radix, width) => at.toString(radix).padStart(width, "0");
  it.each(
    Object.entries({
      xxd: (row, at) => `${offset(at, 16, 8)}: ${hex(row, 4).padEnd(39)}  ${column(row)}`,
      "hexdump -C": (row, at) => `${offset(at, 16, 8)}  ${hex(row, 2).padEnd(48)}  |${column(row)}|`,
      "od -tx1z": (row, at) => `${offset(at, 8, 7)} ${hex(row, 2).padEnd(47)}  >${column(row)}<`,
      "od -c": (row, at) =>
        offset(at, 8, 7) + [...row.toString()].map((it) => it.replace("\n", "\\n").padStart(4)).join(""),
    }),
  )("masks the lines of %s that show it, known or not", (_, render) => {
    const lines = rows(render);
    for (const known of [{ API_TOKEN: secret }, {}]) {
      const seen = untagged(maskerOf(known).text(lines.join("\n"))).split("\n");
      expect(seen[0]).toBe(lines[0]);
      for (const line of seen.slice(1)) expect(line).toMatch(/^\w+:? \[envgate:API_TOKEN\]$/);
    }
  });
});

describe("a secret that is a word", () => {
  const { text } = maskerOf({ A: "shop_backend" });
  it.each(["DB_PASSWORD=§", '"password": "§"', "postgres://app:§@db.example.com/app", "mysql -p§ shop", "§\n"])(
    "is masked in %j",
    (form) => expect(untagged(text(form.replace("§", "shop_backend")))).toBe(form.replace("§", "[envgate:A]")),
  );
  it.each(["from shop_backend import models", "key = shop_backend.load()", "user: shop_backend\nport: 1"])(
    "is left in %j",
    (code) => expect(text(code)).toBe(code),
  );
});

it.each(["developer", "content", "object", "128000"])("keeps a request's form when %s is a password", (word) => {
  const body = (text) => ({
    max_tokens: 128000,
    tools: [{ parameters: { type: "object", required: ["content"] } }],
    input: [{ role: "developer", content: `DB_PASSWORD=${text}` }],
  });
  const seen = JSON.stringify(maskerOf({ A: word }).request(body(word)));
  expect(untagged(seen)).toBe(JSON.stringify(body("[envgate:A]")));
});

it("searches a tool's result though the same member was passed over elsewhere", () => {
  const metadata = { note: `API_TOKEN=${secret}` };
  const seen = maskerOf().request({ metadata, contents: [{ functionResponse: { response: { metadata } } }] });
  expect(JSON.stringify(seen)).not.toContain(secret);
});

it.each([
  (data) => ({ type: "document", source: { type: "text", data } }),
  (data) => ({ functionResponse: { response: { type: "row", data } } }),
])("does not take a text for an attachment because it starts like base64 (%#)", (block) => {
  for (const before of ["", `${"QUFB".repeat(120)}\n`]) {
    const seen = JSON.stringify(maskerOf({ A: secret }).request(block(before + secret)));
    expect(untagged(seen)).toBe(JSON.stringify(block(`${before}[envgate:A]`)));
  }
});

it("tells apart secrets that have one length and one ending", () => {
  const known = Object.fromEntries(["A", "B", "C"].map((name) => [name, `${name}9!same-ending!of-all-3`]));
  const seen = maskerOf(known).text([...Object.values(known), "D9!same-ending!of-all-3"].join(" "));
  expect(untagged(seen)).toBe("[envgate:A] [envgate:B] [envgate:C] D9!same-ending!of-all-3");
});

it("knows the items of a Responses conversation", () => {
  const picture = Buffer.concat([Buffer.alloc(200), bytes]).toString("base64");
  const input = (image, text) => [
    { type: "reasoning", encrypted_content: secret },
    { role: "user", content: [image] },
    { type: "function_call_output", output: text },
  ];
  const image = { type: "input_image", image_url: `data:image/png;base64,${picture}` };
  const seen = maskerOf({ A: secret }).request({ input: input(image, secret) });
  const mask = expect.stringContaining("[envgate:A#");
  expect(seen.input).toEqual(input({ type: "input_text", text: mask }, mask));
});

it("searches no id and no description of a tool", () => {
  const body = {
    tools: [{ description: `For example, password: ${fake()}` }],
    metadata: { user_id: JSON.stringify({ session_token: fake() }) },
    input: [{ call_id: randomBytes(30).toString("base64url"), prompt_cache_key: fake() }],
  };
  expect(maskerOf().request(body)).toEqual(body);
});

describe("an attachment", () => {
  const picture = (text) => Buffer.concat([Buffer.from("\x89PNG\0", "latin1"), Buffer.from(text), Buffer.alloc(200)]);
  const url = (data) => `data:image/png;base64,${data}`;
  const note = expect.stringContaining("[envgate:A#");
  it.each([
    [(data) => ({ type: "image", source: { type: "base64", data } }), { type: "text", text: note }],
    [(data) => ({ source: { data }, type: "document" }), { type: "text", text: note }],
    [(data) => ({ type: "image_url", image_url: { url: url(data) } }), { type: "text", text: note }],
    [(data) => ({ type: "input_image", image_url: url(data) }), { type: "input_text", text: note }],
    [(data) => ({ type: "input_file", file_data: url(data) }), { type: "input_text", text: note }],
    [(data) => ({ type: "input_audio", input_audio: { data } }), { type: "text", text: note }],
    [(data) => ({ inlineData: { data } }), { inlineData: { mimeType: "text/plain", data: expect.any(String) } }],
  ])("goes on whole, or as a note if it holds a secret (%#)", (block, replaced) => {
    const [clean, withSecret] = ["nothing", secret].map((text) => block(picture(text).toString("base64")));
    expect(maskerOf({ A: secret }).request([clean, withSecret, clean])).toEqual([clean, replaced, clean]);
  });

  it("is masked inside if it is text", () => {
    const { data } = maskerOf().request({ data: bytes.toString("base64") });
    expect(untagged(atob(data))).toBe("PORT=3000\nAPI_TOKEN=[envgate:API_TOKEN]\n");
  });
});

it("masks an earlier text again once a later one shows that it holds a secret", () => {
  const { request } = maskerOf();
  const first = { text: `connecting with ${secret} now` };
  expect(request([first])).toEqual([first]);
  expect(JSON.stringify(request([first, { text: bytes.toString() }]))).not.toContain(secret);
});

it("refuses a request with too many secrets, and learns none of them", () => {
  const { text } = maskerOf();
  const values = Array.from({ length: 10_001 }, () => fake());
  expect(() => text(values.map((value) => `API_TOKEN=${value}`).join("\n"))).toThrow("over 10000 secrets");
  expect(text(`commit ${values[0]}`)).toBe(`commit ${values[0]}`);
});

it("finds a secret in the output of a program that writes UTF-16", () => {
  const seen = maskerOf().text(Buffer.from(bytes.toString(), "utf16le").toString());
  expect(untagged(seen.replaceAll("\0", ""))).toBe("PORT=3000\nAPI_TOKEN=[envgate:API_TOKEN]\n");
});
