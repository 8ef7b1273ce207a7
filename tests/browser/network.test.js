// Neither the page nor its worker can reach the network, in Chromium or in Firefox.
// Each is made to ask a server of our own for something in every common way, and the server must hear nothing.
import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { shopPlan } from "./support/plans.js";
import { findBrowser, serve, serveSite } from "./support/site.js";
import { drawing, launchChromium, ready, showsShop } from "./support/viewer.js";

const BROWSERS = {
  Chromium: launchChromium,
  Firefox: () =>
    puppeteer.launch({ browser: "firefox", executablePath: findBrowser("FIREFOX", "firefox-esr", "firefox") }),
};

const WORKER_WAYS = ["fetch", "import", "socket", "xhr"];
const PAGE_WAYS = ["beacon", "fetch", "iframe", "img", "script", "socket", "style", "xhr"];

/** Runs in a page or in a worker. */
function reachOut(base) {
  const inWorker = typeof document === "undefined";
  const to = (way) => `${base}/${inWorker ? "worker" : "page"}-${way}`;
  const add = (tag, properties) => document.body.append(Object.assign(document.createElement(tag), properties));
  const ways = [
    () => fetch(to("fetch"), { mode: "no-cors" }).catch(() => {}),
    () => new WebSocket(to("socket").replace("http", "ws")),
    () => {
      const request = new XMLHttpRequest();
      request.open("GET", to("xhr"));
      request.send();
    },
    () => self.importScripts(to("import")),
    () => navigator.sendBeacon(to("beacon")),
    () => add("link", { rel: "stylesheet", href: to("style") }),
    ...["img", "script", "iframe"].map((tag) => () => add(tag, { src: to(tag) })),
  ];
  for (const way of ways) {
    try {
      way();
    } catch {
      // Refused, or not a way that this scope has. The server's log tells.
    }
  }
}

/**
 * Firefox's driver cannot run code in a worker, so the probe goes into the worker's own script as that is made,
 * and the page starts it through a channel. The policy, the order of the steps and the script's URL are untouched.
 */
function plantProbe(probe) {
  const listener = `new BroadcastChannel("probe").onmessage = ({ data, target }) => { (${probe})(data); target.postMessage("done"); };`;
  window.Blob = class extends Blob {
    constructor(parts, options) {
      super(`${parts[0]}`.includes("wasm_bindgen") ? [listener, ...parts] : parts, options);
    }
  };
}

async function heardFrom(page, listener) {
  await page.evaluate(reachOut, listener.origin);
  await page.evaluate((base) => {
    const channel = new BroadcastChannel("probe");
    channel.postMessage(base);
    return new Promise((done) => (channel.onmessage = () => done()));
  }, listener.origin);
  await new Promise((later) => setTimeout(later, 1500));
  return [...new Set(listener.requests.splice(0).map(({ url }) => url.slice(1)))]
    .filter((way) => /^(page|worker)-/.test(way))
    .sort();
}

for (const [name, launch] of Object.entries(BROWSERS)) {
  test(`${name} explains a plan, and lets neither the page nor its worker out`, async (t) => {
    const [site, listener] = await Promise.all([
      serveSite(),
      serve((_, response) => response.writeHead(200, { "content-type": "text/html" }).end()),
    ]);
    t.after(() => [site, listener].forEach((server) => server.close()));
    const browser = await launch();
    t.after(() => browser.close());
    const visit = async (url) => {
      const page = await browser.newPage();
      await (page.addInitScript ?? page.evaluateOnNewDocument).call(page, plantProbe, `${reachOut}`);
      await page.goto(url);
      return page;
    };

    // The control: from a page with no lock, every way gets through.
    const control = await visit(listener.origin);
    await control.evaluate(() => {
      window.worker = new Worker(URL.createObjectURL(new Blob(["postMessage('wasm_bindgen')"])));
      return new Promise((started) => (window.worker.onmessage = () => started()));
    });
    const everyWay = [...PAGE_WAYS.map((way) => `page-${way}`), ...WORKER_WAYS.map((way) => `worker-${way}`)];
    assert.deepEqual(await heardFrom(control, listener), everyWay);
    await control.close();

    const page = await visit(site.url);
    await ready(page);
    const choose = (text) => {
      const [transfer, input] = [new DataTransfer(), document.querySelector("input[type=file]")];
      transfer.items.add(new File([text], "plan.json"));
      input.files = transfer.files;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    };
    await drawing(page, () => page.evaluate(choose, shopPlan()));
    assert.ok(await showsShop(page));
    assert.deepEqual(await heardFrom(page, listener), []);
    site.requests.length = 0;
    assert.deepEqual(await heardFrom(page, site), [], "nor to the page's own origin");
  });
}
