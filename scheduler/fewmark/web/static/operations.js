// Compare and promote model versions, and start Flower.

import { api, element, t, toast } from "./app.js";

function line(version, { accuracy, qwk, count }) {
  const figures = `${(100 * accuracy).toFixed(1)}%${qwk === null ? "" : ` · QWK ${qwk.toFixed(3)}`}`;
  return element("p", {}, t("model_compared", { version, figures, n: count }));
}

async function onVersion(row, button) {
  const { version } = row.dataset;
  const show = (kind, ...parts) => row.querySelector(".outcome").replaceChildren(element("div", { className: `notice ${kind}` }, ...parts));
  show("", t("model_comparing"));
  row.ariaBusy = "true";
  try {
    if (button.dataset.compare) {
      const found = await api("POST", "/api/comparisons", { first: button.dataset.compare, second: version });
      return show("", line(found.first, found.of_first), line(found.second, found.of_second));
    }
    await api("POST", `/api/models/${encodeURIComponent(version)}/promote`, { force: button.dataset.promote === "force" });
    location.reload();
  } catch (error) {
    const anyway = "promote" in button.dataset && ["is_worse", "give_marks"].includes(error.code) && element("button", {}, t("model_promote_anyway"));
    if (anyway) anyway.dataset.promote = "force";
    show(anyway ? "review" : "bad", element("p", {}, error.message), anyway);
  } finally {
    row.ariaBusy = null;
  }
}

async function startFlower(button) {
  button.disabled = true;
  try {
    const { url, user, password } = await api("POST", "/api/flower");
    const shown = document.getElementById("flower");
    shown.querySelector("a").href = url;
    shown.querySelector("b").textContent = user;
    shown.querySelector("code").textContent = password;
    shown.hidden = false;
  } catch (error) {
    toast(error.message);
  } finally {
    button.disabled = false;
  }
}

document.addEventListener("click", ({ target }) => {
  const row = target.matches("[data-compare], [data-promote]") && target.closest("[data-version]");
  if (row && !row.ariaBusy) onVersion(row, target);
  if (target.matches("[data-flower]")) startFlower(target);
});
