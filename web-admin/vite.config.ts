import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

/** The binary serves these as they are, and so spends nothing on compression. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir = "dist" }) {
    for (const name of readdirSync(`${dir}/assets`)) {
      const path = `${dir}/assets/${name}`;
      writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
    }
  },
};

export default defineConfig({
  base: "./",
  plugins: [precompress],
  resolve: { tsconfigPaths: true },
  // The Content-Security-Policy allows no `data:` URL.
  build: {
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // `tests/speed.spec.ts` holds the limit that matters, which is on the compressed whole.
    chunkSizeWarningLimit: 600,
    // "use client" is for server rendering, which the console has none of.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/v1": process.env.HOOKSTEAD_URL ?? "http://127.0.0.1:8080" } },
});
