// Functions that are sent to the page and run there, so each stands alone.

/**
 * Waits for a file to be picked, and then drawn.
 * @param {number} patienceMs
 */
export function watchDrop(patienceMs) {
  let [droppedAt, longestTaskMs] = [0, 0];
  /** @param {Event} event */
  const note = (event) => {
    droppedAt = performance.now();
    Object.assign(window, { dropped: /** @type {HTMLInputElement} */ (event.target).files?.[0] });
  };
  addEventListener("input", note, { capture: true, once: true });
  /** @type {Promise<{ drawnMs: number, longestTaskMs: number }>} */
  const times = new Promise((resolve, reject) => {
    new PerformanceObserver((entries) => {
      for (const task of entries.getEntriesByType("longtask")) longestTaskMs = Math.max(longestTaskMs, task.duration);
      const [drawn] = entries.getEntriesByName("whyplan:drawn");
      if (drawn) resolve({ drawnMs: drawn.startTime - droppedAt, longestTaskMs });
    }).observe({ entryTypes: ["mark", "longtask"] });
    setInterval(() => {
      const refusal = document.querySelector("[role=alert]")?.textContent;
      if (refusal || performance.now() > patienceMs) reject(new Error(refusal || "nothing was drawn"));
    }, 1000);
  });
  return { times };
}

/** How long JSON.parse takes on the file that `watchDrop` saw. */
export async function parseTime() {
  const text = await Reflect.get(window, "dropped").text();
  const start = performance.now();
  JSON.parse(text);
  return performance.now() - start;
}

/**
 * From a click, or typing, to the paint after the last change that it makes to the page.
 * @param {HTMLElement | SVGElement} target
 * @param {{ shows: string, type?: string }} step `shows` must be on the page by then
 */
export async function latency(target, { shows, type }) {
  const quietMs = 1000;
  let paintedAt = Infinity;
  const observer = new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => (paintedAt = performance.now()))));
  observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  const start = performance.now();
  if (type === undefined) {
    target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  } else {
    target.focus();
    Object.assign(target, { value: type }).dispatchEvent(new InputEvent("input", { bubbles: true }));
  }
  while (!document.querySelector(shows) || performance.now() - paintedAt < quietMs) {
    if (performance.now() - start > 30_000) throw new Error(`the page never came to rest showing ${shows}`);
    await new Promise((later) => setTimeout(later, 100));
  }
  observer.disconnect();
  return paintedAt - start;
}

/**
 * The time between frames while a gesture goes one way for a second, and then back.
 * @param {HTMLElement | SVGElement} target
 * @param {"pan" | "zoom" | "scroll"} gesture
 */
export async function frameTimes(target, gesture) {
  const box = target.getBoundingClientRect();
  const wheel = { bubbles: true, cancelable: true, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const place = () => `${target.scrollTop} ${target.querySelector(".pan")?.getAttribute("style")}`;
  const places = new Set();
  const times = [];
  await new Promise(requestAnimationFrame);
  for (let frame = 0, last = performance.now(); frame < 120; frame += 1) {
    const way = frame < 60 ? 1 : -1;
    if (gesture === "scroll") target.scrollBy(0, 40 * way);
    else if (gesture === "pan") target.dispatchEvent(new WheelEvent("wheel", { ...wheel, deltaX: 20 * way, deltaY: 20 * way }));
    else target.dispatchEvent(new WheelEvent("wheel", { ...wheel, ctrlKey: true, deltaY: 3 * way }));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - last);
    last = performance.now();
    places.add(place());
  }
  if (gesture !== "scroll" && places.size < 2) throw new Error(`${gesture} moved nothing`);
  return times;
}
