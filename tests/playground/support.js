/** @file The real server and a real browser. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

/** Runs `treegame serve` on a free port. */
export async function serve(flags = [], env = {}) {
  const program = fileURLToPath(new URL("../../target/debug/treegame", import.meta.url));
  const child = spawn(program, ["serve", "--listen", "127.0.0.1:0", ...flags], {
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

function onPath(program) {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  const place = places.find(existsSync);
  assert(place, `${program} is not on PATH`);
  return place;
}

/** Playwright turns off Chromium's background networking by itself. */
export function launch() {
  const args = ["--disable-gpu", "--disable-quic"];
  return chromium.launch({ executablePath: onPath("chromium"), args });
}

/** A stock Firefox, driven through WebDriver BiDi. */
export function launchFirefox() {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: onPath("firefox-esr"),
    // Makes it honor `services.settings.server`, so that it fetches no remote settings.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    firefoxUserPrefs: {
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      // Any name that it still looks up is this machine's, and no proxy carries the request further.
      "network.dns.forceResolve": "127.0.0.1",
      "network.proxy.type": 0,
      "network.trr.mode": 5,
      "services.settings.server": "data:,#remote-settings-dummy/v1",
    },
  });
}

/** Waits until no answer is due and the drawing has caught up. */
export async function settle(page) {
  await page.locator("body[aria-busy=false]").waitFor();
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}
