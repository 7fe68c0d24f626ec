import { BIN } from "./world";

/** Node's arguments that start envgate believing that it is on `platform`. The kernel and the files stay the real ones. */
export function envgateAs(world, platform) {
  const preload = `Object.defineProperty(process, "platform", { value: ${JSON.stringify(platform)} });`;
  return ["--require", world.write(`${world.root}/${platform}.cjs`, preload), BIN];
}

export const runAs = (world, platform, args, options = {}) =>
  world.exec(process.execPath, [...envgateAs(world, platform), ...args], options);
