import fs from "node:fs";
import https from "node:https";
import path from "node:path";
import { expect, vi } from "vitest";
import { BROWSER_TOOLS } from "../../src/protections/tools/browser/tool-list";
import { browserProcesses, openBrowser, PLAYWRIGHT, site, textOf } from "../gateway/browser";
import { serve } from "../support/broker";
import { itWith, LINUX } from "../support/extras";
import { makeWorld } from "../support/world";

const withBrowser = itWith("chromium", PLAYWRIGHT, LINUX);

withBrowser("offers only the listed tools and arguments, and refuses the rest before the browser starts", async () => {
  const world = makeWorld();
  const { client, refusal, end } = await openBrowser(world);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(BROWSER_TOOLS.toSorted());
  expect(JSON.stringify(tools.map(({ inputSchema }) => inputSchema))).not.toMatch(
    /"filename"|isolatedContext|selector/,
  );

  for (const tool of ["evaluate", "run_code_unsafe", "network_request", "cookie_list", "console_messages"]) {
    expect(await refusal(tool), tool).toBe("NOT_ALLOWED");
  }
  const local = `file://${world.write("page.html", "")}`;
  for (const url of [
    local,
    "data:text/html,a",
    " java\nscript:1",
    "chrome://version",
    `view-source:${local}`,
    "a",
    1,
  ]) {
    expect(await refusal("navigate", { url }), String(url)).toBe("URL_REFUSED");
    expect(await refusal("tabs", { action: "new", url }), String(url)).toBe("URL_REFUSED");
  }
  for (const [tool, args] of [
    ["snapshot", { filename: path.join(world.project, "out") }],
    ["take_screenshot", { filename: "out.png" }],
    ["snapshot", { _meta: { cwd: world.home } }],
    ["click", { target: "button" }],
    ["drag", { startTarget: "e1", endTarget: ["e2"] }],
    ["fill_form", { fields: [{ target: "#a", name: "a", type: "textbox", value: "a" }] }],
    ["file_upload", { paths: "a" }],
  ]) {
    expect(await refusal(tool, args), JSON.stringify(args)).toBe("BAD_ARGUMENT");
  }
  for (const key of ["Control+v", "ControlOrMeta+Shift+KeyV", "Shift+Insert"]) {
    expect(await refusal("press_key", { key }), key).toBe("CLIPBOARD_REFUSED");
  }
  // Each would leave its modifier held down, for the next key to paste with.
  for (const key of ["Control+Nope", "Control+", "Shift+é", "Control++v", "Control+a+"]) {
    expect(await refusal("press_key", { key }), key).toBe("BAD_ARGUMENT");
  }
  expect(await refusal("click", { target: "e1", button: "middle" })).toBe("CLIPBOARD_REFUSED");
  expect(browserProcesses(world).filter(({ command }) => !command.includes("playwright.json"))).toEqual([]);
  await end();
});

withBrowser("refuses an action on a page that has changed", async () => {
  let release = (_body) => {};
  const released = new Promise((resolve) => (release = resolve));
  const button = (name) => `<button onclick="fetch('/clicked')">${name}</button>`;
  const { url, requests } = await site({
    "/": `${button("Save")}<input aria-label="It's: [ref=e1]">`,
    "/turns": `${button("Save")}<script>
      fetch("/release").then(() => { document.querySelector("button").textContent = "Delete" })</script>`,
    "/release": () => released,
  });
  const clicks = () => requests.filter((request) => request.url === "/clicked").length;
  const { ok, refs, refusal, end } = await openBrowser(makeWorld());

  await ok("navigate", { url });
  expect(await refusal("click", { target: "e2" }), "never read").toBe("STALE_ELEMENT");
  const [inFirstTab] = await refs("Save");
  await ok("tabs", { action: "new", url });
  expect(await refusal("click", { target: inFirstTab }), "another tab").toBe("STALE_ELEMENT");
  const [beforeReload] = await refs("Save");
  await ok("navigate", { url });
  expect(await refusal("click", { target: beforeReload }), "reloaded").toBe("STALE_ELEMENT");
  await ok("type", { target: /textbox.*\[ref=(\w+)\]/.exec(await ok("snapshot"))[1], text: "an awkward name" });
  await ok("navigate", { url: `${url}/turns` });
  const [beforeTurn] = await refs("Save");
  release("");
  await ok("wait_for", { text: "Delete" });
  expect(await refusal("click", { target: beforeTurn }), "renamed").toBe("STALE_ELEMENT");
  expect(clicks()).toBe(0);

  await ok("click", { target: /"Delete" \[ref=(\w+)\]/.exec(await ok("find", { text: "Delete" }))[1] });
  await vi.waitFor(() => expect(clicks()).toBe(1), 10_000);
  await end();
});

withBrowser("denies permissions, and handles keys, dialogs and dragging", async () => {
  const names = ["geolocation", "notifications", "clipboard-read", "clipboard-write", "camera", "microphone", "midi"];
  const { url } = await site({
    "/": `<p id=out></p><button onclick="out.textContent = 'said ' + prompt('Name?')">Ask</button>
      <button draggable=true>Card</button>
      <button ondragover="event.preventDefault()" ondrop="out.textContent = 'moved'">Pile</button>
      <script>onkeydown = ({ key }) => { out.textContent = "pressed " + key };
      Promise.all(${JSON.stringify(names)}.map((name) => navigator.permissions.query({ name })))
        .then((all) => { out.textContent = "states " + all.map(({ state }) => state) })</script>`,
  });
  const { ok, refs, end } = await openBrowser(makeWorld());
  await ok("navigate", { url });
  await ok("wait_for", { text: "states" });
  expect(await ok("snapshot")).toContain(`states ${names.map(() => "denied")}`);
  const [ask, card, pile] = await refs("Ask", "Card", "Pile");
  await ok("press_key", { key: "v" });
  await ok("wait_for", { text: "pressed v" });
  await ok("press_key", { key: "Shift++" });
  await ok("wait_for", { text: "pressed +" });
  await ok("drag", { startTarget: card, endTarget: pile });
  await ok("wait_for", { text: "moved" });
  expect(await ok("click", { target: ask })).toContain("Name?");
  await ok("handle_dialog", { accept: true, promptText: "Ada" });
  await ok("wait_for", { text: "said Ada" });
  await end();
});

itWith(
  "chromium",
  "openssl",
  PLAYWRIGHT,
  LINUX,
)("leaves no way past a bad certificate", async () => {
  const world = makeWorld();
  const subject = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
  expect(world.exec("openssl", subject.split(" ")).status).toBe(0);
  const pair = { key: world.read("project/key.pem"), cert: world.read("project/cert.pem") };
  const { port, requests } = await serve(undefined, (handle) => https.createServer(pair, handle));
  const { call, ok, refs, refusal, end } = await openBrowser(world);
  expect(textOf(await call("navigate", { url: `https://127.0.0.1:${port}` }))).toContain("ERR_CERT");
  await ok("wait_for", { text: "Advanced" });
  // Chromium itself offers no way on: its page has "Reload" where one that does has "Back to safety".
  expect(await refusal("click", { target: (await refs("Advanced", "Reload"))[0] })).toBe("PAGE_REFUSED");
  expect(await refusal("press_key", { key: "t" })).toBe("PAGE_REFUSED");
  await end();
  expect(requests).toEqual([]);
});

withBrowser("uploads private copies of the project's visible files, and nothing else", async () => {
  const bodies = [];
  const { url } = await site({
    "/": `<form method=post action=/take enctype=multipart/form-data>
      <input type=file name=f multiple aria-label=Files><button>Send</button></form>
      <button ondragover="event.preventDefault()"
        ondrop="event.dataTransfer.files[0].text().then((text) => { this.textContent = text })">Zone</button>`,
    "/take": (_request, _response, body) => bodies.push(body) && "taken",
  });
  const world = makeWorld();
  const inProject = (name) => path.join(world.project, name);
  world.config('[profiles.default.sandbox]\nhide = ["keys"]');
  for (const name of ["a.txt", ".env.local", "keys/k", "big", "../outside"]) world.write(inProject(name), "as checked");
  world.write(inProject("empty"), "");
  fs.truncateSync(inProject("big"), 50 * 2 ** 20 + 1);
  fs.symlinkSync("a.txt", inProject("link"));
  fs.symlinkSync("..", inProject("up"));
  fs.symlinkSync("keys", inProject("alias"));
  world.exec("mkfifo", ["pipe"]);
  const { ok, refs, refusal, end } = await openBrowser(world);
  await ok("navigate", { url });
  const [files, send, zone] = await refs("Files", "Send", "Zone");
  for (const name of "../outside up/outside link .env.local keys/k alias/k pipe . none big a\0".split(" ")) {
    expect(await refusal("drop", { target: zone, paths: [name] }), name).toBe("UPLOAD_REFUSED");
  }
  await ok("drop", { target: zone, paths: ["a.txt"] });
  await ok("wait_for", { text: "as checked" });
  await ok("click", { target: files });
  expect(await refusal("file_upload", { paths: ["a.txt", `${world.home}/outside`] })).toBe("UPLOAD_REFUSED");
  expect(await refusal("file_upload", { paths: Array(11).fill("a.txt") })).toBe("UPLOAD_REFUSED");

  await ok("file_upload", { paths: [inProject("a.txt"), "empty"] });
  world.write(inProject("a.txt"), "changed afterwards");
  await ok("click", { target: send });
  expect(bodies).toEqual([expect.stringMatching(/filename="a.txt".*as checked.*filename="empty"/s)]);
  await end();
});
