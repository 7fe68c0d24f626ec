// Libraries that few commands need. Each is built into a file of its own, which is read when it is first asked for.

export const yaml = (): typeof import("yaml") => require("yaml");

export const dotenv = (): typeof import("dotenv") => require("dotenv");

export const jsonc = (): typeof import("jsonc-parser") => require("jsonc-parser");

export const ini = (): typeof import("ini") => require("ini");

export const picomatch = (): typeof import("picomatch") => require("picomatch");

export const toml = (): typeof import("smol-toml") => require("smol-toml");

export const sqlite = (): typeof import("node-sqlite3-wasm") => require("node-sqlite3-wasm");
