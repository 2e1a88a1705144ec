/** @file Takes docs/playground.png. */

import { fileURLToPath } from "node:url";
import { launch, serve } from "./support.js";
import { Tab } from "./tab.js";

const [server, browser] = await Promise.all([serve(), launch("Chromium")]);
const tab = new Tab(await browser.newPage(), server.url);
await tab.page.setViewport({ width: 1280, height: 780 });
await tab.follow("#tree=[1,2,3,4,5,6,7,8,9,10,11]&moves=3,4,1,8,2,9,5,6,7,10,11");
await tab.click("Show that move");
await tab.hover({ x: 0, y: 0 });
await tab.page.screenshot({
  path: fileURLToPath(new URL("../../docs/playground.png", import.meta.url)),
});
await Promise.all([browser.close(), server.stop()]);
