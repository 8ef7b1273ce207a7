// Lays a project out on disk.
import fs from "node:fs";
import path from "node:path";

import { reportHead } from "./measure.js";

/**
 * Writes the files into a new folder, and checks that the program finds the changes in them.
 * @param {string} scratch
 * @param {import("./inputs/projects.js").Project} project
 * @returns {string[]} their paths
 */
export function layOut(scratch, { files, changes }) {
  const folder = fs.mkdtempSync(path.join(scratch, "project-"));
  const paths = Object.entries(files).map(([name, content]) => {
    fs.writeFileSync(path.join(folder, name), content);
    return path.join(folder, name);
  });
  const summary = JSON.parse(/"summary":\s*(\{[^}]*\})/.exec(reportHead(paths))?.[1] ?? "{}");
  if (summary.add + summary.change !== changes) throw new Error(`the report does not count ${changes} changes`);
  return paths;
}
