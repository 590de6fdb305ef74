// The marking screen. The next answers are claimed ahead, so a key press shows one at once, while
// its mark goes through the outbox and is called saved only when the server has committed it.

import { drawAnswer, drawEnd, drawFetching, drawGroup, drawKey, part } from "./answer.js";
import { api, element, t, toast } from "./app.js";
import { labelControls, markControls, maximum, valueOf } from "./controls.js";
import { isRefused, outbox, post, unsent } from "./outbox.js";

const HELD = { fewest: 3, most: 10 };
const POLL_MS = { waiting: 700, learning: 3000, renewing: 30000 };
const IDLE_MS = 10 * 60000;
const RECENT = 6;

const screen = JSON.parse(part("screen").textContent);
const exam = `/api/exams/${encodeURIComponent(screen.exam)}`;
const question = `${exam}/questions/${screen.question}`;

let subject = screen.subject;
let batch = null;
let queue = [];
/** How many to claim ahead. Few, so that none is marked in vain; more if the marker has had to wait. */
let ahead = HELD.fewest;
/** An answer that was marked before, and stands in front of the queue while its mark is changed. */
let reopened = screen.answer;
let shown, controls, groupNumbers, toFlag;
/** The key of the write that holds a lead's decision. */
let decision;
/** What has left the screen, though a claim that is under way may still return it. */
const handled = new Set();
/** This marker's marks, the latest first. One from this visit has its write's `key`. */
let recent = [];
let recentShown = RECENT;
let comments = [];
let timer, claiming, isClaimDue, isGrouping, hasRecent;
/** The last thing done was a skip or a flag. */
let hasPassed = false;
let claimedAt = 0;
let activeAt = Date.now();

const spelt = (value) => JSON.stringify(value, (_, each) => (each?.constructor === Object ? Object.entries(each).sort() : each));

function show() {
  const answer = reopened ?? queue[0];
  part("marking").hidden = !answer;
  part("end").hidden = Boolean(answer) || !batch;
  if (answer && answer === shown) return;
  shown = answer;
  closeGroup();
  if (!answer) return batch && (unsent().length || handled.size ? drawFetching() : drawEnd(batch));
  drawAnswer(answer);
  controls = (subject.labels ? labelControls : markControls)(subject, answer.suggestion, give);
  part("controls").replaceChildren(controls.node);
  const own = answer.marks.length === 1 ? answer.marks[0][1] : {};
  part("comment").value = own.comment ?? "";
  part("only").checked = own.this_student_only ?? false;
  for (const button of document.querySelectorAll("[data-in-queue]")) button.hidden = Boolean(reopened);
  part("alike").hidden ||= !answer.suggestion;
  part("back").hidden = !reopened || Boolean(screen.answer);
  drawComments();
}

function claim() {
  clearTimeout(timer);
  isClaimDue = true;
  if (screen.answer || claiming) return;
  const isIdle = Date.now() - activeAt > IDLE_MS;
  // A claim would let go of an open group.
  if (groupNumbers && !isIdle && Date.now() - claimedAt > POLL_MS.renewing) {
    claimedAt = Date.now();
    api("PATCH", `${question}/claims`).catch(() => {});
  }
  if (unsent().length || groupNumbers || isGrouping || isIdle) timer = setTimeout(claim, POLL_MS.waiting);
  else claiming = claimNow();
}

async function claimNow() {
  [claimedAt, isClaimDue] = [Date.now(), false];
  handled.clear();
  let wait = POLL_MS.waiting;
  try {
    const fresh = await api("POST", `${question}/claims`, { count: ahead });
    if (!isClaimDue) take(fresh);
    else queue.push(...fresh.answers.filter(({ number }) => !handled.has(number) && !queue.some((each) => each.number === number)));
    if (fresh.answers.length || fresh.is_learnt) wait = fresh.is_learnt && fresh.answers.length ? POLL_MS.renewing : POLL_MS.learning;
  } catch (error) {
    if (error.status && error.status < 500) toast(error.message);
    wait = POLL_MS.learning;
  }
  claiming = null;
  show();
  timer = setTimeout(claim, isClaimDue ? 0 : wait);
}

/** The answer on screen stays as it is, for as long as it is still this marker's. */
function take(fresh) {
  batch = fresh;
  if (spelt(fresh.subject) !== spelt(subject)) {
    // The marks on screen may have been scaled.
    if (subject.points && maximum(subject) !== maximum(fresh.subject)) location.reload();
    [subject, queue] = [fresh.subject, []];
    drawKey(subject);
    toast(t("key_changed"));
  }
  const [first] = queue;
  const others = fresh.answers.filter(({ number }) => number !== first?.number);
  if (first && others.length === fresh.answers.length) toast(t("gone_to_another"));
  queue = others.length < fresh.answers.length ? [first, ...others] : others;
  part("left").textContent = t("n_left", { n: fresh.left });
  part("learning").hidden = fresh.is_learnt;
  Object.assign(part("done"), { max: fresh.rows, value: fresh.rows - fresh.left });
}

function write(address, body, numbers) {
  const key = post(address, body);
  hasPassed = false;
  for (const number of numbers) handled.add(number);
  queue = queue.filter(({ number }) => !handled.has(number));
  if (!queue.length && batch?.left > numbers.length + ahead) ahead = Math.min(ahead + 2, HELD.most);
  isClaimDue = true;
  part("saving").textContent = t("saving");
  part("saving").className = "badge review";
  return key;
}

function writeMarks(numbers, mark) {
  const body = { marks: numbers.map((number) => ({ number, ...mark })), final: Boolean(screen.answer), exam_created_at: screen.created_at };
  return write(`${exam}/marks`, { ...body, out_of: subject.points && maximum(subject) }, numbers);
}

function give(mark) {
  const comment = part("comment").value.trim();
  if (!subject.labels) Object.assign(mark, { comment, this_student_only: part("only").checked });
  comments = [...new Set([...comments, ...comment.split("\n").filter(Boolean)])];
  const before = reopened && recent.find(({ answer }) => answer.number === shown.number);
  const numbers = before?.numbers ?? [shown.number, ...(groupNumbers?.() ?? [])];
  const key = writeMarks(numbers, mark);
  if (screen.answer) return (decision = key);
  recent = [{ answer: shown, numbers, mark, key, before }, ...recent.filter((each) => each !== before)];
  reopened = null;
  show();
  drawRecent();
}

/** A changed mark goes back to what it was. Any other is taken back, and its answer returns. */
function undo() {
  if (hasPassed) {
    hasPassed = false;
    return toast(t("no_undo"));
  }
  const last = recent.shift();
  if (!last) return;
  reopened = null;
  if (last.before) recent.unshift({ ...last.before, key: writeMarks(last.numbers, last.before.mark) });
  else {
    writeMarks(last.numbers, {});
    queue.unshift({ ...last.answer, marks: [] });
  }
  show();
  drawRecent();
}

function pass(how, { number }, body) {
  write(`${exam}/answers/${number}/${how}`, body, [number]);
  hasPassed = true;
  show();
}

function closeGroup() {
  groupNumbers = null;
  part("group").hidden = true;
  part("tell")?.toggleAttribute("hidden", false);
}

async function toggleGroup() {
  if (groupNumbers) return closeGroup();
  const answer = shown;
  isGrouping = true;
  let found;
  try {
    await claiming;
    found = await api("POST", `${exam}/answers/${answer.number}/alike`);
  } finally {
    isGrouping = false;
  }
  const group = found.filter(({ numbers }) => !numbers.some((number) => handled.has(number)));
  if (answer !== shown) return;
  if (!group.length) return toast(t("none_alike"));
  groupNumbers = drawGroup(group);
  // A judge's reason is about this one answer, and is not for the other students.
  part("tell")?.toggleAttribute("hidden", true);
  if (reason() && part("comment").value.split("\n").includes(reason())) toggleComment(reason());
}

const reason = () => shown.suggestion.reason.replaceAll("\n", " ");

function toggleComment(text) {
  const lines = part("comment").value.split("\n").filter(Boolean);
  part("comment").value = (lines.includes(text) ? lines.filter((line) => line !== text) : [...lines, text]).join("\n");
  drawComments();
}

function drawComments() {
  const lines = part("comment").value.split("\n");
  const button = (text, i) =>
    element("button", { type: "button", ariaPressed: String(lines.includes(text)), onclick: () => toggleComment(text) }, i < 9 && element("kbd", {}, `⇧${i + 1}`), element("bdi", {}, text));
  part("comments").replaceChildren(...comments.map(button));
}

function drawRecent() {
  const waiting = unsent();
  const item = ({ answer, numbers, mark, key }) => {
    const isSaved = !waiting.includes(key) && !isRefused(key);
    const onclick = () => {
      reopened = { ...answer, marks: [[t("you"), mark]] };
      show();
    };
    const badge = element("span", { className: `badge ${isSaved ? "good" : "review"}` }, `${valueOf(mark)} ${isSaved ? "✓" : "…"}`);
    const others = numbers.length > 1 && element("span", { className: "quiet" }, `+${numbers.length - 1}`);
    return element("li", {}, element("button", { type: "button", onclick }, badge, element("bdi", {}, answer.text || t("empty_answer")), others));
  };
  part("recent").replaceChildren(...recent.slice(0, recentShown).map(item));
  part("history").hidden = !recent.length;
  part("earlier").hidden = recent.length <= recentShown;
}

async function loadRecent() {
  hasRecent = true;
  const { items } = await api("GET", `${question}/marks?limit=${Math.min(recentShown + 1, 1000)}`);
  const known = new Set([...handled, ...recent.flatMap(({ numbers }) => numbers)]);
  for (const answer of items.filter(({ number }) => !known.has(number))) {
    const { score, points, label, comment, this_student_only: only } = answer.marks[0][1];
    const mark = subject.labels ? { label } : { score, points: points.includes(null) ? [] : points, comment, this_student_only: only };
    recent.push({ answer, numbers: [answer.number], mark });
  }
  drawRecent();
}

async function loadComments() {
  const { items } = await api("GET", `${question}/comments?limit=100`);
  comments = [...new Set([...items.flatMap(({ text }) => text.split("\n")), ...comments])].filter(Boolean);
  drawComments();
}

const actions = {
  undo,
  accept: () => controls.press("enter"),
  alike: toggleGroup,
  skip: () => pass("skip", shown),
  flag: () => ((toFlag = shown), part("flagging").showModal()),
  help: () => part("keys").showModal(),
  tell: () => toggleComment(reason()),
  back: () => ((reopened = null), show()),
  earlier: () => ((recentShown += 5 * RECENT), loadRecent()),
  "bring-back": () => api("DELETE", `${question}/skips`).then(claim),
};

function press(event) {
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  const key = (!event.shiftKey && digit) || event.key.toLowerCase();
  if (digit && event.shiftKey && subject.points) return comments[digit - 1] && shown && (toggleComment(comments[digit - 1]), true);
  if (groupNumbers && key.startsWith("arrow")) {
    const boxes = [...part("group").querySelectorAll("input")];
    boxes.at((boxes.indexOf(event.target) + (key === "arrowup" ? -1 : 1)) % boxes.length).focus();
    return true;
  }
  // Enter belongs to a button or a link that has the focus.
  if (key === "enter" && event.target.closest("a, button")) return false;
  if (shown && controls.press(key)) return true;
  const target = [...document.querySelectorAll("[data-press]")].find((each) => each.dataset.press === key && each.checkVisibility());
  if (target?.matches("textarea")) target.focus();
  else target?.click();
  return target;
}

document.addEventListener("keydown", (event) => {
  activeAt = Date.now();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target.matches("textarea, input:not([type=checkbox])")) {
    const isDone = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && event.target.matches("textarea"));
    if (isDone) event.target.blur();
    return isDone && event.preventDefault();
  }
  // A key that is held down must not mark answers that no one has read.
  if (!event.repeat && press(event)) event.preventDefault();
});

document.addEventListener("click", async (event) => {
  activeAt = Date.now();
  const button = event.target.closest("main button:not(dialog *)");
  if (event.detail) button?.blur(); // Or the next Enter would press it again.
  try {
    await actions[button?.id]?.();
  } catch (error) {
    toast(error.message);
  }
});

// The first click of a double click draws the next answer, and the second would mark it unread.
function ignoreRepeat(event) {
  const button = event.detail > 1 && event.target.closest("button");
  if (!button) return;
  event.stopPropagation();
  button.blur();
}
part("marking").addEventListener("click", ignoreRepeat, true);

part("comment").addEventListener("input", drawComments);
part("comment").addEventListener("focus", () => loadComments().catch(() => {}));
part("flagging").addEventListener("submit", ({ target, submitter }) => {
  if (submitter.value) pass("flag", toFlag, { note: target.note.value });
  target.reset();
});

outbox.addEventListener("settled", ({ detail: { key, reply } }) => {
  const error = isRefused(key);
  if (error) recent = recent.flatMap((each) => (each.key === key ? each.before ?? [] : each));
  if (reply?.overruled) toast(t("overruled"));
  drawRecent();
  if (unsent().length) return;
  part("saving").textContent = error ? "" : t("saved");
  part("saving").className = error ? "" : "badge good";
  if (screen.answer && key === decision && !error) return location.replace(screen.then);
  if (!screen.answer && !hasRecent) loadRecent();
  claim();
});
addEventListener("beforeunload", (event) => unsent().length && !part("unsent").hidden && event.preventDefault());

drawKey(subject);
show();
claim();
if (!subject.labels) loadComments();
if (!screen.answer && !unsent().length) loadRecent();
