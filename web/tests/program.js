import { fileURLToPath } from "node:url";

export const PROGRAM =
  process.env.PROFLENS ?? fileURLToPath(new URL("../../build/release/proflens", import.meta.url));
