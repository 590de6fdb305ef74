// The controls that give a mark or a label. Each has `node`, `press(key)`, which says whether it
// took the key, and `describe(mark)`. They call `give` with the fields of a mark.

import { element, t } from "./app.js";

const MOST_BUTTONS = 11;
const rounded = (number) => Math.round(number * 1e9) / 1e9;
export const maximum = (question) => rounded(question.points.reduce((sum, point) => sum + point.max_score, 0));
export const valueOf = (mark) => mark.score ?? (mark.label.replaceAll("|", ", ") || t("no_label"));

function choice(text, key, onclick) {
  return element("button", { type: "button", className: "choice", onclick }, key && element("kbd", { ariaHidden: "true" }, key), element("bdi", {}, text));
}

function stepsOf({ max_score: most, step }) {
  const size = step || (Number.isInteger(most) && most > 2 ? 1 : 0.5);
  const count = Math.ceil(rounded(most / size));
  return count < MOST_BUTTONS ? [...Array.from({ length: count }, (_, i) => rounded(i * size)), most] : [0, most];
}

/** A digit marks the active point and moves on. The mark is given once every point has one. */
export function markControls(question, proposed, give) {
  const isByPoint = question.points.length > 1;
  const marks = question.points.map(() => null);
  const suggested = isByPoint ? proposed?.points ?? [] : [proposed?.value];
  let active = 0;

  function field(label, most, done) {
    const input = element("input", { type: "number", min: 0, max: most, step: "any", required: true, ariaLabel: label, placeholder: label });
    const onsubmit = (event) => {
      event.preventDefault();
      input.blur();
      done(input.valueAsNumber);
    };
    return element("form", { onsubmit }, input);
  }

  function set(index, value) {
    marks[index] = value;
    for (const button of rows[index].querySelectorAll("button")) button.ariaPressed = String(Number(button.value) === value);
    rows[index].querySelector("input").value = rows[index].querySelector("[aria-pressed=true]") ? "" : value;
    if (marks.includes(null)) return activate(marks.indexOf(null));
    give({ score: rounded(marks.reduce((sum, each) => sum + each)), points: isByPoint ? [...marks] : [] });
  }

  function activate(index) {
    active = (index + rows.length) % rows.length;
    rows.forEach((row, i) => row.classList.toggle("active", isByPoint && i === active));
  }

  const rows = question.points.map((point, index) => {
    const buttons = stepsOf(point).map((value) => {
      const button = Object.assign(choice(String(value), "", () => set(index, value)), { value });
      button.classList.toggle("suggested", value === suggested[index]);
      return button;
    });
    const name = point.name || t("point", { n: index + 1 });
    const other = field(t("other_mark"), point.max_score, (value) => set(index, value));
    return element("div", { className: "marks", role: "group", ariaLabel: isByPoint ? name : t("mark") }, isByPoint && element("bdi", { className: "name" }, name), ...buttons, other);
  });
  const total = field(t("total"), maximum(question), (score) => give({ score }));
  const totalRow = isByPoint && element("div", { className: "marks" }, element("span", { className: "name quiet" }, t("total_only")), total);
  activate(0);

  function type(input, text = "") {
    input.value = text;
    input.focus();
  }

  function press(key) {
    const most = question.points[active].max_score;
    const input = rows[active].querySelector("input");
    if (/^\d$/.test(key) && most >= 10) type(input, key);
    else if (/^\d$/.test(key) && Number(key) <= most) set(active, Number(key));
    else if (key === "m") type(input);
    else if (key === "t" && isByPoint) type(total.firstChild);
    else if (isByPoint && (key === "arrowdown" || key === "arrowup")) activate(active + (key === "arrowup" ? -1 : 1));
    else if (key === "enter" && proposed && marks.every((mark) => mark === null)) give({ score: proposed.value, points: proposed.points });
    else return false;
    return true;
  }

  return { node: element("div", { className: "points" }, ...rows, totalRow), press };
}

/** The first nine that are shown have digits. With several to a text, Enter gives those chosen. */
export function labelControls({ labels, multi_label: isMulti }, proposed, give) {
  const suggested = isMulti ? proposed?.value.split("|") ?? [] : [proposed?.value];
  const chosen = new Set(isMulti ? suggested.filter(Boolean) : []);
  const list = element("div", { className: "marks labels", role: "group", ariaLabel: t("labels") });
  const filter = element("input", { type: "search", ariaLabel: t("find_label"), placeholder: t("find_label"), oninput: draw });
  const giveChosen = () => chosen.size && give({ label: [...chosen].sort().join("|") });
  let shown;

  function choose(name) {
    filter.value = "";
    filter.blur();
    if (!isMulti) return give({ label: name });
    if (!chosen.delete(name)) chosen.add(name);
    draw();
  }

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const isExact = (name) => name.toLowerCase() === wanted;
    shown = labels.map((label) => label.name).filter((name) => name.toLowerCase().includes(wanted));
    shown.sort((one, other) => isExact(other) - isExact(one));
    const buttons = shown.map((name, index) => {
      const button = choice(name, index < 9 && String(index + 1), () => choose(name));
      button.classList.toggle("suggested", suggested.includes(name));
      if (isMulti) button.ariaPressed = String(chosen.has(name));
      return button;
    });
    list.replaceChildren(...buttons, choice(t("no_label"), "0", () => give({ label: "" })));
  }

  function press(key) {
    if (key === "0") give({ label: "" });
    else if (/^\d$/.test(key) && shown[key - 1]) choose(shown[key - 1]);
    else if (key === "/") filter.focus();
    else if (key === "enter" && isMulti && chosen.size) giveChosen();
    else if (key === "enter" && proposed && !(isMulti && proposed.value)) give({ label: proposed.value });
    else return false;
    return true;
  }

  const onsubmit = (event) => {
    event.preventDefault();
    if (filter.value && shown.length) choose(shown[0]);
  };
  const done = isMulti && element("button", { type: "button", className: "primary", onclick: giveChosen }, t("give_labels"));
  draw();
  return { node: element("div", { className: "points" }, list, element("form", { className: "row", onsubmit }, filter, done)), press };
}
