/** @file Takes docs/playground.png. */

import { fileURLToPath } from "node:url";
import { launch, serve, settle } from "./support.js";

const [server, browser] = await Promise.all([serve(), launch()]);
const page = await browser.newPage({ viewport: { width: 1280, height: 780 } });
await page.goto(`${server.url}#tree=[1,2,3,4,5,6,7,8,9,10,11]&moves=3,4,1,8,2,9,5,6,7,10,11`);
await page.getByRole("button", { name: "Show that move" }).click();
await page.mouse.move(0, 0);
await settle(page);
await page.screenshot({
  animations: "disabled",
  path: fileURLToPath(new URL("../../docs/playground.png", import.meta.url)),
});
await Promise.all([browser.close(), server.stop()]);
