import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { compress } from "./scripts/compress.mjs";
import { licences } from "./scripts/licences.mjs";

export default defineConfig({
  plugins: [react(), licences(), compress()],
  html: { cspNonce: "__CSP_NONCE__" },
  build: {
    outDir: "../builder/server/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // the content security policy allows no data: addresses
    cssCodeSplit: false, // screens share classes
    reportCompressedSize: false,
    rollupOptions: {
      // Else each shared icon, control and helper is a request of its own.
      output: {
        experimentalMinChunkSize: 40_000,
        manualChunks: (id) => (/node_modules\/(@mantine|lucide-react)\/.*js$/.test(id) ? "controls" : undefined),
      },
    },
  },
});
