/** @file Takes docs/playground.png. */

import { fileURLToPath } from "node:url";
import { launch, serve, settle } from "./support.js";

const [server, browser] = await Promise.all([serve(), launch()]);
const page = await browser.newPage({ viewport: { width: 1280, height: 780 } });
await page.goto(server.url);
await settle(page);
await page.screenshot({
  path: fileURLToPath(new URL("../../docs/playground.png", import.meta.url)),
});
await Promise.all([browser.close(), server.stop()]);
