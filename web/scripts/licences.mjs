// Stands in for `build.license`, which Vite 6 lacks.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE = /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//;
const NOTICE = /^(licen[cs]e|copying|notice)/i;

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => NOTICE.test(file));
  const unwritten = `By ${author?.name ?? author ?? "its authors"}. The package has no licence file.`;
  return `${name} ${version} (${license})\n\n${texts.map(read).join("\n\n") || unwritten}\n`;
}

/** Writes the notice of every package that the build draws on, the font included, to licences.txt. */
export const licences = () => ({
  name: "licences",
  generateBundle() {
    const folders = new Set([...this.getModuleIds()].flatMap((id) => PACKAGE.exec(id)?.[1] ?? []));
    const source = [...folders]
      .map(noticeOf)
      .sort()
      .join(`\n${"-".repeat(80)}\n\n`);
    this.emitFile({ type: "asset", fileName: "licences.txt", source });
  },
});
