// What the benchmark, whose types are checked, uses of site.js.
export function serveSite(): Promise<{ url: string; close(): void }>;
