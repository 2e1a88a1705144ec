/** @file The real server, and real browsers. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

export const PROGRAM =
  process.env.TREEGAME_BINARY ??
  fileURLToPath(new URL("../../target/debug/treegame", import.meta.url));

/** The limit is there to end a hang, not to time anything. */
export const PATIENCE = 120_000;

/** Runs `treegame serve` on a free port. */
export async function serve(flags = [], env = {}) {
  const child = spawn(PROGRAM, ["serve", "--listen", "127.0.0.1:0", ...flags], {
    env: { RUST_LOG: "error", ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.once("exit", () => child.kill());
  let greeting = "";
  for await (const line of createInterface(child.stdout)) {
    greeting += `${line}\n`;
    if (line.startsWith("try:")) break;
  }
  const address = /listening on (\S+)/.exec(greeting)?.[1];
  assert(address, "the server did not start");
  const stop = () => child.kill("SIGKILL") && once(child, "exit");
  return { address, url: `http://${address}/`, greeting, stop };
}

const BROWSERS = {
  // Chromium without its windows and menus, which cost more than the page does.
  Chromium: {
    program: "chromium-headless-shell",
    headless: "shell",
    args: ["--no-sandbox", "--disable-gpu", "--disable-quic"],
  },
  Firefox: {
    program: "firefox-esr",
    browser: "firefox",
    extraPrefsFirefox: {
      "dom.events.testing.asyncClipboard": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      // The tests need no host names, so whatever else Firefox would fetch goes nowhere.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
    },
  },
};

export async function launch(name) {
  const { program, ...options } = BROWSERS[name];
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  const executablePath = places.find(existsSync);
  assert(executablePath, `${program} is not on PATH`);
  const browser = await puppeteer.launch({
    ...options,
    executablePath,
    timeout: PATIENCE,
    protocolTimeout: PATIENCE,
    acceptInsecureCerts: true,
    // Or every request and answer would be copied to the test.
    networkEnabled: false,
  });
  if (name === "Chromium") {
    const permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
    const session = await browser.target().createCDPSession();
    await session.send("Browser.grantPermissions", { permissions });
  }
  return browser;
}

/** A table of `size` nodes from 0 up, in which node `id` is under `parentOf(id)`. */
export function table(size, parentOf) {
  const rows = Array.from({ length: size }, (_, id) => `${id},${id ? parentOf(id) : ""}`);
  return ["id,parent", ...rows].join("\n");
}

/** A table of a complete binary tree. */
export const balanced = (size) => table(size, (id) => (id - 1) >> 1);

/** A table of a path. */
export const path = (size) => table(size, (id) => id - 1);
