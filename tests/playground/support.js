/** @file The real server and a real browser. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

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

export function onPath(program) {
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

/** Waits until no answer is due and the drawing has caught up. */
export async function settle(page) {
  await page.locator("body[aria-busy=false]").waitFor();
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/** Whether an element lies within another, or within the window. */
export const isWithin = (page, inner, outer) =>
  page.evaluate(
    ([inner, outer]) => {
      const box = (selector) => document.querySelector(selector).getBoundingClientRect();
      const [a, b] = [box(inner), outer ? box(outer) : new DOMRect(0, 0, innerWidth, innerHeight)];
      return a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    },
    [inner, outer],
  );

/** A table of `size` nodes from 0 up, in which node `id` is under `parentOf(id)`. */
export function table(size, parentOf) {
  const rows = Array.from({ length: size }, (_, id) => `${id},${id ? parentOf(id) : ""}`);
  return ["id,parent", ...rows].join("\n");
}
