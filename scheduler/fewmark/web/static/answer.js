// What the marking screen shows of a question and of an answer.

import { element, t } from "./app.js";
import { valueOf } from "./controls.js";

export const part = (id) => document.getElementById(id);

export function drawKey(subject) {
  const entry = (name, badge, texts) =>
    element("li", {}, (name || badge) && element("div", { className: "row middle" }, element("b", { className: "grow" }, name), badge), ...texts.filter(Boolean).map((text) => element("p", { className: "text", dir: "auto" }, text)));
  const worth = (point) => subject.points.length > 1 && element("span", { className: "badge" }, t("n_marks", { n: point.max_score }));
  const entries = subject.labels
    ? subject.labels.map((label) => entry(label.name, null, [label.description, label.words.join(", ")]))
    : subject.points.map((point) => entry(point.name, worth(point), point.references));
  part("key").replaceChildren(...entries);
  part("asked").textContent = subject.text ?? "";
}

/** The spans are in order, and count code points. They may overlap. */
function highlighted(text, spans) {
  const characters = [...text];
  const pieces = [];
  let at = 0;
  for (const [start, end] of spans) {
    if (end <= at) continue;
    const from = Math.max(start, at);
    pieces.push(characters.slice(at, from).join(""), element("mark", {}, characters.slice(from, end).join("")));
    at = end;
  }
  return [...pieces, characters.slice(at).join("")];
}

export function drawAnswer({ number, text, suggestion, marks, flag }) {
  part("answer").dataset.number = number;
  part("answer").replaceChildren(...(text.trim() ? highlighted(text, suggestion?.spans ?? []) : [element("i", { className: "quiet" }, t("empty_answer"))]));
  part("suggestion").hidden = !suggestion;
  part("blind").hidden = Boolean(suggestion || marks.length);
  if (suggestion) {
    const { value, explanation, reason } = suggestion;
    part("suggested").textContent = valueOf(typeof value === "string" ? { label: value } : { score: value });
    part("explanation").textContent = explanation;
    part("reason").textContent = reason;
    part("judged").hidden = !reason;
  }
  const given = marks.map(([marker, mark]) =>
    element("li", {}, element("b", {}, valueOf(mark)), element("bdi", {}, marker), element("bdi", { className: "quiet grow" }, mark.comment)));
  part("given").replaceChildren(...given);
  part("flagged").hidden = flag === null;
  part("flagged").lastElementChild.textContent = flag;
}

/** A fast marker has outrun the server. This must not look like the end of the question. */
export function drawFetching() {
  part("end").dataset.state = "fetching";
  part("end-title").textContent = t("end_fetching");
  part("end-reasons").textContent = "";
}

/** Why there is no answer to show. */
export function drawEnd({ finished, left, automatic, skipped, flagged, with_others: withOthers, is_learnt: isLearnt }) {
  const waiting = Math.max(left - skipped - flagged - withOthers, 0);
  const counts = { n_skipped: skipped, n_flagged: flagged, n_with_others: withOthers, n_for_others: isLearnt && waiting };
  const reasons = finished ? [t(`finished_${finished}`, { n: automatic })] : Object.entries(counts).filter(([, n]) => n).map(([name, n]) => t(name, { n }));
  part("end").dataset.state = finished ? "finished" : isLearnt ? "waiting" : "learning";
  part("end-title").textContent = t(`end_${part("end").dataset.state}`);
  part("end-reasons").textContent = reasons.join(" ");
  part("bring-back").hidden = !skipped;
}

/** A box for each text, and the numbers of the answers that are ticked. */
export function drawGroup(group) {
  const boxes = group.map(({ ticked }) => element("input", { type: "checkbox", checked: ticked }));
  const numbers = () => group.flatMap((each, i) => (boxes[i].checked ? each.numbers : []));
  const count = () => (part("group-count").textContent = t("group_count", { n: numbers().length }));
  const items = group.map(({ text, numbers: { length } }, i) =>
    element("li", {}, element("label", { className: "check" }, boxes[i], element("span", { className: "text grow", dir: "auto" }, text), length > 1 && element("span", { className: "badge" }, `× ${length}`))));
  part("group-list").replaceChildren(...items);
  part("group-list").onchange = count;
  part("group").hidden = false;
  count();
  boxes[0].focus();
  return numbers;
}
