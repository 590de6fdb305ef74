// Writes that must not be lost. Each is kept in the browser until the server has committed it, and
// is sent in order, under one key, by whichever of the user's pages is open. The cause of a refusal
// is kept too, until the user has dismissed it.

import { api, t } from "./app.js";

const RETRY_MS = 1000;
const TIMEOUT_MS = 20000;
const REFUSED = "refused-";
const prefix = `fewmark-${document.body.dataset.user}-`;
const banner = document.getElementById("unsent");
const refusals = document.getElementById("refused");
let isSending = false;
let lastTime = 0;

/** "settled" says that a write was committed or `isRefused`. The page that sent it has its `reply`. */
export const outbox = new EventTarget();

const keysUnder = (start) => Object.keys(localStorage).filter((key) => key.startsWith(start)).sort();
export const unsent = () => keysUnder(prefix);
export const isRefused = (key) => REFUSED + key in localStorage;

export function post(address, body) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const key = `${prefix}${lastTime}-${crypto.getRandomValues(new Uint32Array(1))}`;
  localStorage.setItem(key, JSON.stringify({ address, body }));
  sendAll();
  return key;
}

function warn(message, offersLogin = false) {
  banner.hidden = !message;
  banner.querySelector("span").textContent = message;
  banner.querySelector("a").hidden = !offersLogin;
}

function drawRefusals() {
  const causes = keysUnder(REFUSED + prefix).map((key) => localStorage.getItem(key));
  refusals.hidden = !causes.length;
  refusals.querySelector("span").textContent = t("not_saved", { n: causes.length, cause: [...new Set(causes)].join(" ") });
}

function settle(key, reply) {
  warn("");
  drawRefusals();
  outbox.dispatchEvent(new CustomEvent("settled", { detail: { key, reply } }));
}

/** A proxy's error, or an unknown host name, says nothing of the write, unless it is forbidden or too large. */
const mayPass = ({ status, code }) => status >= 500 || status === 401 || (code === null && status !== 403 && status !== 413);

async function sendAll() {
  if (isSending) return;
  isSending = true;
  for (let key; (key = unsent()[0]); ) {
    const { address, body } = JSON.parse(localStorage.getItem(key));
    let reply;
    try {
      reply = await api("POST", address, body, { "Idempotency-Key": key }, AbortSignal.timeout(TIMEOUT_MS));
    } catch (error) {
      if (mayPass(error)) {
        if (unsent().length) warn(`${error.message} ${t("kept_here", { n: unsent().length })}`, error.status === 401);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      localStorage.setItem(REFUSED + key, error.message);
    }
    localStorage.removeItem(key);
    settle(key, reply);
  }
  isSending = false;
}

addEventListener("storage", ({ key, newValue }) => (key?.startsWith(prefix) && !newValue ? settle(key) : drawRefusals()));
refusals.querySelector("button").addEventListener("click", () => {
  for (const key of keysUnder(REFUSED + prefix)) localStorage.removeItem(key);
  drawRefusals();
});
drawRefusals();
sendAll();
