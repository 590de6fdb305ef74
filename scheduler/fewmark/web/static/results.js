// Filters, the dialog that changes a mark, downloads, and the report's frame.

import { element, request, send, t, toast } from "./app.js";

/** A form's fields that are filled in. */
function queryOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].filter(([, value]) => value));
}

for (const form of document.querySelectorAll("[data-filters]")) {
  form.addEventListener("change", (event) => event.target.matches("select") && form.requestSubmit());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    location.assign(`?${queryOf(form)}`);
  });
}

function changing(dialog) {
  const form = dialog.querySelector("form");
  let answer, fields;
  const named = (name) => [...fields.querySelectorAll(`[name=${name}]`)];
  const points = () => named("point").filter((each) => each.value).map((each) => each.valueAsNumber);

  function open() {
    for (const each of form.querySelectorAll("fieldset")) each.hidden = each.disabled = each.dataset.question !== answer.question;
    fields = form.querySelector("fieldset:enabled");
    form.querySelector(".failure")?.remove();
    form.querySelector("blockquote").textContent = answer.text;
    for (const each of named("label")) {
      each.checked = each.type === "radio" ? each.value === answer.value : answer.value.split("|").includes(each.value);
    }
    named("point").forEach((each, i) => (each.value = answer.points[i] ?? ""));
    const [score] = named("score");
    if (score) [score.value, form.comment.value, form.alone.checked] = [answer.value, answer.comment, answer.alone];
    dialog.showModal();
    (score ?? fields.querySelector(":checked") ?? named("label")[0]).focus();
    score?.select();
  }

  function mark() {
    const [score] = named("score");
    if (!score) return { label: named("label").filter((each) => each.checked).map((each) => each.value).join("|") };
    const byPoint = points().length === named("point").length ? points() : [];
    return { score: score.valueAsNumber, points: byPoint, comment: form.comment.value, this_student_only: form.alone.checked };
  }

  document.addEventListener("click", (event) => {
    const { change, close } = event.target.dataset;
    if (change) open((answer = JSON.parse(change)));
    if (close !== undefined) dialog.close();
  });
  // The total follows the points. A total that is typed stands without them.
  form.addEventListener("input", ({ target }) => {
    if (target.name === "point") named("score")[0].value = Number(points().reduce((a, b) => a + b, 0).toFixed(9));
    if (target.name === "score") for (const each of named("point")) each.value = "";
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const outOf = fields.dataset.outOf && Number(fields.dataset.outOf);
    await send(form, { marks: [{ number: answer.number, ...mark() }], final: true, out_of: outOf });
    if (form.querySelector(".failure")) return;
    dialog.close();
    [...document.querySelectorAll("[data-change]")].find((each) => JSON.parse(each.dataset.change).number === answer.number)?.focus();
  });
}

/** The server names the file: plainly, or percent-encoded if it is not ASCII. */
function nameOf(response) {
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/filename\*=utf-8''(.+)|filename="(.+)"/);
  return plain ?? decodeURIComponent(encoded);
}

async function download(form, submitter) {
  const tell = (kind, message) =>
    form.matches(".stack") ? form.append(element("p", { className: `notice sentence ${kind}`, role: "status" }, message)) : toast(message);
  const clear = () => form.querySelector(".notice")?.remove();
  clear();
  tell("", t("release_preparing"));
  form.ariaBusy = "true";
  try {
    const query = String(queryOf(form, submitter));
    const response = await request("GET", form.dataset.download + (query && `?${query}`));
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: nameOf(response) }).click();
    URL.revokeObjectURL(href);
    clear();
    const n = Number(response.headers.get("Students-Left-Out"));
    if (n) tell("review", t("release_left_out", { n }));
  } catch (error) {
    clear();
    tell("bad", error.message);
  } finally {
    form.ariaBusy = null;
  }
}

for (const form of document.querySelectorAll("[data-download]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!form.ariaBusy) download(form, event.submitter);
  });
}

/** The frame is as tall as the report, so that only the app's page scrolls. */
function showReport(frame, pending) {
  frame.addEventListener("load", () => {
    const body = frame.contentDocument?.body;
    if (!body?.querySelector("#findings")) return pending.replaceChildren(element("p", { className: "sentence" }, body?.querySelector("main p")?.textContent ?? t("server_fault")));
    body.classList.add("framed");
    [pending.hidden, frame.hidden] = [true, false];
    new ResizeObserver(() => (frame.height = body.offsetHeight + 1)).observe(body);
  });
  frame.src = frame.dataset.source;
}

const [dialog, report] = ["change", "report"].map((id) => document.getElementById(id));
if (dialog) changing(dialog);
if (report) showReport(report, document.getElementById("report-pending"));
