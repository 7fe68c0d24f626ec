import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { expect, it, vi } from "vitest";
import { browserProcesses, openBrowser, PLAYWRIGHT, site, textOf } from "../gateway/browser";
import { itWith, LINUX, SANDBOX } from "../support/extras";
import { fake, filesUnder, makeWorld, ROOT } from "../support/world";

const withBrowser = itWith("chromium", PLAYWRIGHT, LINUX);

withBrowser(
  "signs in, fills a form, takes a screenshot, downloads, and is signed in at the next launch",
  async () => {
    const [cookie, password, note] = [fake(), fake(), fake()];
    const orders = [];
    const signedIn = (page) => (request, response, body) =>
      request.headers.cookie === `session=${cookie}`
        ? page(response, body)
        : `<form method=post action=/login><input aria-label=Password name=p type=password><button>Sign in</button></form>`;
    const { url } = await site({
      "/login": (_request, response, body) => {
        if (body === `p=${password}`) response.setHeader("set-cookie", `session=${cookie}; Max-Age=3600; HttpOnly`);
        response.writeHead(303, { location: "/" });
      },
      "/": signedIn(
        () => `<h1>Welcome back</h1><form method=post action=/order><input aria-label=Note name=note>
        <input aria-label=Gift name=gift type=checkbox><select aria-label=Size name=size><option>S<option>L</select>
        <button>Order</button></form>`,
      ),
      "/order": signedIn((_response, body) => orders.push(body) && "<a href=/receipt>Receipt</a>"),
      "/receipt": signedIn(
        (response) => response.setHeader("content-disposition", "attachment; filename=r.txt") && "paid",
      ),
    });
    const world = makeWorld();

    const first = await openBrowser(world);
    await first.ok("navigate", { url: `${url}/?visit=${note}` });
    const [field, signIn] = await first.refs("Password", "Sign in");
    await first.ok("type", { target: field, text: password });
    await first.ok("click", { target: signIn });
    const [text, gift, size, order] = await first.refs("Note", "Gift", "Size", "Order");
    const fields = [
      { target: text, name: "Note", type: "textbox", value: note },
      { target: gift, name: "Gift", type: "checkbox", value: "true" },
    ];
    await first.ok("fill_form", { fields });
    await first.ok("select_option", { target: size, values: ["L"] });
    const screenshot = await first.call("take_screenshot");
    await first.ok("click", { target: order });
    expect(orders).toEqual([`note=${note}&gift=on&size=L`]);
    await first.ok("click", { target: (await first.refs("Receipt"))[0] });
    const download = await vi.waitFor(async () => {
      await first.ok("snapshot");
      return /Downloaded file r.txt to "(.*)"/.exec(first.results.map(textOf).join("\n"))[1];
    }, 20_000);
    expect(fs.readFileSync(download, "utf8")).toBe("paid");
    const picture = /\]\((.*\.png)\)/.exec(textOf(screenshot))[1];
    expect(path.dirname(picture)).toBe(path.dirname(download));
    expect(fs.readFileSync(picture).toString("latin1", 1, 4)).toBe("PNG");
    expect(screenshot.content.at(-1)).toMatchObject({ type: "image", mimeType: "image/png" });
    const firstEnd = await first.end();

    const second = await openBrowser(world);
    await second.ok("navigate", { url });
    expect(await second.ok("snapshot")).toContain("Welcome back");
    const secondEnd = await second.end();
    expect([firstEnd.status, secondEnd.status]).toEqual([0, 0]);
    await vi.waitFor(() => expect(browserProcesses(world)).toEqual([]), 10_000);

    const log = world.read(".local/state/envgate/audit/audit.jsonl");
    expect(log).toContain("browser_type");
    expect(log).toContain(`"${url}"`);
    for (const value of [cookie, password, note])
      expect(log + JSON.stringify([firstEnd, secondEnd])).not.toContain(value);
    expect(JSON.stringify([first.results, second.results])).not.toContain(cookie);
    for (const file of filesUnder(path.dirname(download)))
      expect(fs.readFileSync(file, "utf8")).not.toContain(password);

    expect(world.envgate(["profile", "reset", "default"]).status).toBe(0);
    expect(world.read(".local/state/envgate/audit/audit.jsonl")).toContain(log);
    const third = await openBrowser(world);
    await third.ok("navigate", { url });
    expect(await third.ok("snapshot")).toContain("Sign in");
    await third.end();
  },
  120_000,
);

withBrowser("has no debugging port or socket, and ends even a hung browser when envgate is killed", async () => {
  const [world, { url }] = [makeWorld(), await site({ "/": "<h1>Here</h1>" })];
  const browser = await openBrowser(world);
  // This starts the browser but sets up no page.
  await browser.call("wait_for", { time: 0.01 });
  const server = browserProcesses(world).find(({ command }) => command.includes("playwright.json"));
  const sockets = `/proc/${server.pid}/cwd/sockets/browser`;
  await once(net.connect(path.join(sockets, fs.readdirSync(sockets)[0])).resume(), "close");
  await browser.ok("navigate", { url });
  const main = browserProcesses(world).find(
    ({ command }) => /--remote-debugging-pipe/.test(command) && !/--type=/.test(command),
  );
  expect(main.command).not.toContain("--remote-debugging-port");
  expect(main.command).toContain("--headless");
  expect(main.command.includes("--no-sandbox")).toBe(process.getuid() === 0);
  expect(fs.readdirSync(sockets)).toEqual([]);

  process.kill(main.pid, "SIGSTOP");
  browser.child.kill("SIGKILL");
  await vi.waitFor(() => expect(browserProcesses(world)).toEqual([]), 20_000);

  const next = await openBrowser(world);
  await vi.waitFor(() => next.ok("navigate", { url }), 30_000);
  await next.end();
});

withBrowser("gives a profile's browser to one launch at a time", async () => {
  const [world, { url }] = [makeWorld(), await site({ "/": "<h1>Here</h1>" })];
  const first = await openBrowser(world);
  await first.ok("navigate", { url });
  const second = await openBrowser(world);
  expect(await second.refusal("navigate", { url })).toBe("BROWSER_IN_USE");
  expect(await first.ok("snapshot")).toContain("Here");
  await first.ok("close");
  await second.ok("navigate", { url });
  await Promise.all([first.end(), second.end()]);
});

itWith(
  "chromium",
  PLAYWRIGHT,
  SANDBOX,
)("works for a sandboxed agent, which cannot upload what it cannot see", async () => {
  const { url } = await site({ "/": "<input type=file aria-label=File>" });
  const world = makeWorld({ ANTHROPIC_API_KEY: fake("sk-ant-api03-") });
  world.write("project/settings.txt", "hidden because .env leads to it");
  world.write("project/notes.txt", "plain");
  fs.symlinkSync("settings.txt", path.join(world.project, ".env"));
  const browser = await openBrowser(world, ["-p", "sandboxed"]);
  await browser.ok("navigate", { url });
  await browser.ok("click", { target: (await browser.refs("File"))[0] });
  expect(await browser.refusal("file_upload", { paths: ["settings.txt"] })).toBe("UPLOAD_REFUSED");
  await browser.ok("file_upload", { paths: ["notes.txt"] });
  expect((await browser.end()).status).toBe(0);
});

itWith(
  "chromium",
  PLAYWRIGHT,
  SANDBOX,
)("lets a sandboxed agent read its saved files, but not the profile or a page's console", async () => {
  const { url } = await site({
    "/": `<a href=/receipt>Receipt</a><script>document.cookie = "session=${fake()}; Max-Age=3600";
      console.error(document.cookie); throw new Error(document.cookie)</script>`,
    "/receipt": (_request, response) =>
      response.setHeader("content-disposition", "attachment; filename=r.txt") && "paid",
  });
  const world = makeWorld({ ANTHROPIC_API_KEY: fake("sk-ant-api03-") });
  // A reply's path must work there even if the state folder is behind a link.
  fs.mkdirSync(`${world.home}/elsewhere`);
  fs.symlinkSync("elsewhere", `${world.home}/.local`);
  const browser = await openBrowser(world, ["-p", "sandboxed"]);
  await browser.ok("navigate", { url });
  const picture = /\]\((.*\.png)\)/.exec(await browser.ok("take_screenshot"))[1];
  await browser.ok("click", { target: (await browser.refs("Receipt"))[0] });
  const download = await vi.waitFor(async () => {
    await browser.ok("snapshot");
    return /Downloaded file r.txt to "(.*)"/.exec(browser.results.map(textOf).join("\n"))[1];
  }, 20_000);
  await browser.end();
  expect(filesUnder(path.dirname(download)).sort()).toEqual([picture, download].sort());

  const profile = fs.realpathSync(path.join(download, "../../browser"));
  world.script("claude", `cat ${download}; head -c 4 ${picture} | tail -c 3; ls ${profile}`);
  const { stdout, stderr } = world.envgate(["run", "-p", "sandboxed", "--browser", "claude"]);
  expect(stdout, stderr).toBe("paidPNG");
});

withBrowser("has the doctor start Chromium, with no window and not with the user's profile", () => {
  const world = makeWorld({ DISPLAY: ":99" });
  const check = () => world.json(["doctor", "--json", "--browser"]).checks.find(({ id }) => id === "tools.start");
  expect(check().status).toBe("pass");
  expect(filesUnder(world.home).filter((file) => file.endsWith("Preferences"))).toEqual([]);
  expect(browserProcesses(world)).toEqual([]);
  expect(fs.readdirSync(world.tmp)).toEqual([]);

  const broken = world.script("chromium", "exit 127");
  expect(check()).toMatchObject({ status: "fail", findings: [{ message: expect.stringContaining(broken) }] });
});

itWith(PLAYWRIGHT)("says how to get a browser, and takes none from the project", () => {
  const world = makeWorld();
  world.agent("claude");
  const planted = path.dirname(world.write("project/node_modules/.bin/chromium", "#!/bin/sh\n", 0o755));
  const missing = world.envgate(["run", "--browser", "claude"], { env: { PATH: `${planted}:${world.bin}` } });
  if (process.platform === "linux") expect(missing.stderr).toContain("apt install chromium");
  world.config('[profiles.default.browser]\npath = "~/no-such-browser"');
  expect(world.envgate(["run", "--browser", "claude"]).stderr).toContain("browser.path");
});

it("says how to install Playwright's server, and takes none from the project", () => {
  const world = makeWorld();
  world.agent("claude");
  world.write("project/node_modules/@playwright/mcp/cli.js", "");
  for (const name of ["bin", "dist"])
    fs.cpSync(path.join(ROOT, name), `${world.root}/own/${name}`, { recursive: true });
  // A copy of Node has no global packages.
  const node = `${world.root}/own/bin/node`;
  fs.copyFileSync(process.execPath, node);
  const run = () => world.exec(node, [`${world.root}/own/bin/envgate.js`, "run", "--browser", "claude"]);
  expect(run().stderr).toMatch(/not installed.*npm install --global @playwright\/mcp/s);
  world.write(`${world.root}/own/lib/node_modules/@playwright/mcp/cli.js`, "");
  world.write(`${world.root}/own/lib/node_modules/@playwright/mcp/package.json`, '{"version":"0.0.9"}');
  expect(run().stderr).toContain("or later");
});

itWith("chromium", PLAYWRIGHT, SANDBOX)(
  "obeys the allowlist",
  async () => {
    const asked = [];
    const other = await site({ "/": () => asked.push("asked") && "<h1>Not listed</h1>" });
    const listed = await site({ "/": `<h1>Listed</h1><img src="${other.url}/">` });
    const flags = ["--guard", "--allow-host", "docs.example.test", "--allow-port", new URL(listed.url).port];
    const browser = await openBrowser(makeWorld(), flags);
    await browser.ok("navigate", { url: listed.url });
    expect(await browser.ok("snapshot")).toContain("Listed");
    await browser.call("navigate", { url: other.url });
    expect(await browser.ok("snapshot")).toContain("is not allowed");
    expect(asked).toEqual([]);
  },
  120_000,
);
