// The console's page. It holds no data, so it needs no signature.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import express, { type Router } from "express";
import type { Auth } from "../../crds/credentials/auth.js";

const FILES = join(dirname(createRequire(import.meta.url).resolve("#package.json")), "dist/console-page");
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'";

export function consolePage({ mode }: Auth): Router {
  const headers = { "Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff" };
  return express
    .Router()
    .get("/_stackyard/mode", (_request, response) => void response.json(mode))
    .use(
      "/_stackyard",
      express.static(FILES, { dotfiles: "allow", setHeaders: (response) => void response.set(headers) }),
    );
}
