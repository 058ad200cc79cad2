import { defineConfig } from "vite";

export default defineConfig({
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  build: {
    outDir: "../src/gillie/server/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // the content security policy allows no inlined font
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.txt" },
  },
});
