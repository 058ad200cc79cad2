import { defineConfig } from "vite";

const OUT = "../src/gillie/server/static";
const LICENSES = "licenses.txt";

/** Vite gathers the licences of bundled code, but not that of a font. */
async function addFontLicence() {
  const licence = await Deno.readTextFile("node_modules/@fontsource/young-serif/LICENSE");
  await Deno.writeTextFile(`${OUT}/${LICENSES}`, `\n## Young Serif (OFL-1.1)\n\n${licence}`, {
    append: true,
  });
}

export default defineConfig({
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  plugins: [{ name: "font-licence", writeBundle: addFontLicence }],
  build: {
    outDir: OUT,
    emptyOutDir: true,
    assetsInlineLimit: 0, // the content security policy allows no inlined font
    modulePreload: { polyfill: false },
    license: { fileName: LICENSES },
  },
});
