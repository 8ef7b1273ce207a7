// What the benchmark, whose types are checked, uses of viewer.js.
import type { Browser, Page } from "playwright-core";

export function launchChromium(): Promise<Browser>;
export function ready(page: Page): Promise<void>;
