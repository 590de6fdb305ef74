// Writes that must not be lost. Each is kept in the browser until the server has committed it, and
// is sent in order, under one key, by whichever of the user's pages is open.

import { api, t } from "./app.js";

const RETRY_MS = 1000;
const TIMEOUT_MS = 20000;
const prefix = `fewmark-${document.body.dataset.user}-`;
const banner = document.getElementById("unsent");
let isSending = false;
let lastTime = 0;

/** "settled" says that a write was committed, with its `reply`, or refused, with its `error`. */
export const outbox = new EventTarget();

export function unsent() {
  return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort();
}

export function post(address, body) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const key = `${prefix}${lastTime}-${crypto.getRandomValues(new Uint32Array(1))}`;
  localStorage.setItem(key, JSON.stringify({ address, body }));
  warn("");
  sendAll();
  return key;
}

function warn(message, { offersLogin = false, isPassing = false } = {}) {
  banner.hidden = !message;
  banner.querySelector("span").textContent = message;
  banner.querySelector("a").hidden = !offersLogin;
  banner.classList.toggle("review", isPassing);
  banner.classList.toggle("bad", !isPassing);
}

async function sendAll() {
  if (isSending) return;
  isSending = true;
  for (let key; (key = unsent()[0]); ) {
    const { address, body } = JSON.parse(localStorage.getItem(key));
    const detail = { key };
    try {
      detail.reply = await api("POST", address, body, { "Idempotency-Key": key }, AbortSignal.timeout(TIMEOUT_MS));
      if (banner.matches(".review")) warn("");
    } catch (error) {
      const offersLogin = error.status === 401;
      if (!error.status || error.status >= 500 || offersLogin) {
        warn(`${error.message} ${t("kept_here", { n: unsent().length })}`, { offersLogin, isPassing: true });
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      warn(t("not_saved", { cause: error.message }));
      detail.error = error;
    }
    localStorage.removeItem(key);
    outbox.dispatchEvent(new CustomEvent("settled", { detail }));
  }
  isSending = false;
}

sendAll();
