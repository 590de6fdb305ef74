// What every page can do without a script of its own.
//
// data-api="POST /api/…"  on a form or a button: send it, as JSON unless the form has an enctype.
// data-then               afterwards: reload (the default); "saved"; an address, whose {field}s come
//                         from the reply; or "#id", to show that element with its data-fields filled.
// data-if-any             around the data-field of a list, which shows its length: hidden if that is 0.
// data-confirm, data-on-change   ask first; send a form whenever it changes.
// data-live               with an id: this element is fetched again after "saved" and "#id".
// data-poll="2"           the data-live elements are fetched again every 2 s while this is there.

const words = JSON.parse(document.getElementById("words").textContent);
const language = document.documentElement.lang;

export function t(name, fields = {}) {
  const written = (_, key) => fields[key].toLocaleString(language);
  return words[name][fields.n === 1 ? 1 : 0].replace(/\{(\w+)[^}]*\}/g, written);
}

/** `status` is 0 if the server could not be reached, and `code` is null if fewmark gave no reason. */
export class ApiError extends Error {
  constructor(message, status, code = null) {
    super(message);
    Object.assign(this, { status, code });
  }
}

const unreachable = () => Promise.reject(new ApiError(t("no_connection"), 0));
const jsonOf = async (response) => (response.headers.get("Content-Type")?.includes("json") ? response.json().catch(unreachable) : null);

/** The response, if it is a success. */
export async function request(method, address, body, headers = {}, signal = null) {
  const isJson = body !== undefined && !(body instanceof FormData);
  // Someone else may have logged in, in another tab, since this page was made.
  headers = { ...headers, "Fewmark-User": document.body.dataset.user ?? "" };
  const response = await fetch(address, {
    method,
    signal,
    headers: isJson ? { ...headers, "Content-Type": "application/json" } : headers,
    body: isJson ? JSON.stringify(body) : body,
  }).catch(unreachable);
  if (response.ok) return response;
  const reply = await jsonOf(response);
  const fallback = t(response.status === 413 ? "too_large" : "server_fault");
  throw new ApiError(reply?.error ?? fallback, response.status, reply?.code);
}

export const api = (...sent) => request(...sent).then(jsonOf);

/** An element. Its texts are only ever text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

let toastTimer;
export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 2000 + 60 * message.length);
}

/** Numbers and checkboxes keep their type. Checkboxes named `name[]` make a list of values. */
export function fieldsOf(container) {
  const body = {};
  for (const field of container.querySelectorAll("[name]:enabled")) {
    const { name, type, value, checked } = field;
    if (name.endsWith("[]")) (body[name.slice(0, -2)] ??= []).push(...(checked ? [value] : []));
    else if (type === "checkbox") body[name] = checked;
    else if (type === "radio" && !checked) continue;
    else if (type === "number" || "number" in field.dataset) body[name] = value ? Number(value) : undefined;
    else body[name] = value || ("optional" in field.dataset ? undefined : "");
  }
  return body;
}

function bodyOf(source) {
  if (!(source instanceof HTMLFormElement)) return source.dataset.body && JSON.parse(source.dataset.body);
  if (!source.hasAttribute("enctype")) return fieldsOf(source);
  const files = new FormData(source);
  for (const [name, value] of [...files]) if (value === "" || value.name === "") files.delete(name);
  return files;
}

/** `before` is work that must succeed first. */
export async function send(source, body = bodyOf(source), before = () => {}) {
  if (source.ariaBusy === "true" || (source.dataset.confirm && !confirm(source.dataset.confirm))) return;
  source.querySelector(".failure")?.remove();
  source.ariaBusy = "true";
  try {
    await before();
    const [method, address] = source.dataset.api.split(" ");
    await follow(source.dataset.then, await api(method, address, body));
  } catch (error) {
    source.dataset.failed = error.code;
    const startsWithFileName = /^[^:]+\.\w+[,:] /.test(error.message);
    if (!source.matches("form.stack")) toast(error.message);
    else source.append(element("p", { className: `notice bad failure ${startsWithFileName ? "" : "sentence"}`, role: "alert" }, error.message));
    source.querySelector(".failure")?.scrollIntoView({ block: "nearest" });
  } finally {
    source.ariaBusy = null;
  }
}

async function follow(then, reply) {
  if (!then) return location.reload();
  if (then.startsWith("/")) return location.assign(then.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(reply[key])));
  await refresh();
  const shown = then.startsWith("#") && document.querySelector(then);
  const fields = shown ? [...shown.querySelectorAll("[data-field]")] : [];
  for (const field of fields) {
    const value = reply[field.dataset.field];
    field.textContent = Array.isArray(value) ? value.length : value;
    field.closest("[data-if-any]")?.toggleAttribute("hidden", !value.length);
  }
  if (shown) shown.hidden = fields.some((field) => reply[field.dataset.field] === null);
  if (shown && !shown.hidden) shown.scrollIntoView({ block: "nearest" });
  else toast(t("saved"));
}

const served = new Map([...document.querySelectorAll("[data-live]")].map((each) => [each.id, each.outerHTML]));

export async function refresh() {
  const response = await fetch(location.href, { headers: { Accept: "text/html" } });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const old of document.querySelectorAll("[data-live]")) {
    const now = fresh.getElementById(old.id);
    if (!now || now.outerHTML === served.get(old.id)) continue;
    served.set(old.id, now.outerHTML);
    old.replaceWith(now);
  }
  localiseTimes();
}

function localiseTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  }
}

async function poll() {
  const seconds = document.querySelector("[data-poll]")?.dataset.poll;
  await new Promise((resolve) => setTimeout(resolve, 1000 * (seconds || 1)));
  // A server that is restarting is simply asked again.
  if (seconds !== undefined && !document.hidden) await refresh().catch(() => {});
  poll();
}

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.target.dataset.api) return;
  event.preventDefault();
  send(event.target);
});
document.addEventListener("change", (event) => event.target.closest("form[data-on-change]")?.requestSubmit());
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.api) {
    event.preventDefault();
    send(button);
  } else if (button?.dataset.language) {
    document.cookie = `language=${button.dataset.language}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  } else if (button && "copy" in button.dataset) {
    // The clipboard's own API is missing on a school network's plain HTTP.
    getSelection().selectAllChildren(button.previousElementSibling);
    if (document.execCommand("copy")) toast(t("copied"));
  }
});
// On a phone the tabs scroll sideways.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 2;
localiseTimes();
poll();
