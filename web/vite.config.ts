import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { licences } from "./scripts/licences.mjs";

export default defineConfig({
  plugins: [react(), licences()],
  html: { cspNonce: "__CSP_NONCE__" },
  build: {
    outDir: "../builder/server/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // the content security policy allows no data: addresses
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
  },
});
