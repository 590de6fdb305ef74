"""`python -m benchmarks.app --data DIR`: markers in Chromium on a large exam, and a killed server.

Each marker is a real page of the app, on the same cores as the server, Postgres and the worker.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import httpx
from sqlalchemy import func, select

from benchmarks.datasets import arguments, by
from benchmarks.metrics import show
from benchmarks.speed.grading import exam
from benchmarks.speed.product import Product, warm_product
from benchmarks.speed.scaling import distinct
from fewmark import Client
from fewmark.web import server
from fewmark_shared.tables import Decision, Job
from tests.support.browser import chromium
from tests.support.csv_files import Record, read
from tests.support.deployment import until
from tests.support.served import Site

_EXAM = "load"
_ANSWERS_A_QUESTION = 1000
_SECONDS_A_MARK = 3
_MARKS_ALONE = 15
_SECONDS_BETWEEN_NOTES = 5

# A press is timed until the frame after the one in which another answer is on screen.
_MARKER = """async ([scores, pause]) => {
  const { outbox, unsent } = await import("/static/outbox.js");
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  let changed = () => {};
  const change = () => new Promise((resolve) => (changed = resolve));
  new MutationObserver(() => changed()).observe(document.body, { subtree: true, attributes: true });
  const answer = document.getElementById("answer");
  const isFinished = () => document.querySelector("#end[data-state=finished]:not([hidden])");
  const presses = new Map();
  window.run = { presses: [], isOver: false, isSettled: () => !unsent().length };
  outbox.addEventListener("settled", ({ detail: { key, reply } }) => {
    const press = presses.get(key);
    if (reply) press.saved = performance.now() - press.start;
  });
  (async () => {
    await sleep(Math.random() * pause);
    while (!run.isOver && !isFinished()) {
      const { number } = answer.dataset;
      const press = { number: Number(number), score: scores[number], start: performance.now() };
      const pressed = { key: `${press.score}`, code: `Digit${press.score}`, bubbles: true };
      document.body.dispatchEvent(new KeyboardEvent("keydown", pressed));
      presses.set(unsent().at(-1), press);
      run.presses.push(press);
      while (answer.dataset.number === number && !isFinished()) await change();
      await frame();
      press.shown = performance.now() - press.start;
      await sleep(pause - press.shown);
    }
  })();
}"""


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--answers", type=int, default=200_000)
    parser.add_argument("--markers", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=180)
    given = parser.parse_args()
    with warm_product() as product, Client(home=product.home) as client:
        scores = _create(product, client, given.data, given.answers // _ANSWERS_A_QUESTION)
        sys.exit(_measure(product, client, scores, given.markers, given.seconds))


def _measure(
    product: Product, client: Client, scores: list[list[int]], markers: int, seconds: int
) -> bool:
    """Whether any mark was lost or stored twice."""
    with ExitStack() as closing:
        with server.listen("127.0.0.1", 0) as free:
            port = free.getsockname()[1]
        site = Site(client, f"http://127.0.0.1:{port}", closing)
        lead, browser = site.http("lead", "admin"), closing.enter_context(chromium())
        with _serving(product, site, port):
            _spread("alone: mark to learnt queue, s", list(_alone(lead, scores)))
            pages = [_open(browser, site, lead, i, len(scores)) for i in range(markers)]
            for page, own in zip(pages, cycle(_by_question(scores)), strict=False):
                page.evaluate(_MARKER, [own, _SECONDS_A_MARK * 1000])
            waits = _learnt_after(client, seconds)
            steady = _presses(pages)
        with _serving(product, site, port):
            time.sleep(seconds / 4)
            for page in pages:
                page.evaluate("run.isOver = true")
            until(lambda: all(page.evaluate("run.isSettled()") for page in pages))
            presses = _presses(pages)
    print(f"{len(waits):,} marks in {seconds} s, by {markers} markers")
    _spread("press to next answer, ms", [p["shown"] for p in steady if "shown" in p])
    _spread("press to saved, ms", [p["saved"] for p in steady if "saved" in p])
    _spread("together: mark to learnt queue, s", waits)
    _spread("the same in the second half, s", waits[len(waits) // 2 :])
    outcomes = list(client.exams.results(_EXAM))
    stands = [(p, outcomes[p["number"]]) for p in presses]
    lost = sum(o.status != "human" or o.score != p["score"] for p, o in stands)
    twice = sum(outcome.decisions > 1 for _, outcome in stands)
    print(f"across a kill of the server: {len(presses):,} marks, {lost} lost, {twice} stored twice")
    return bool(lost or twice)


def _create(product: Product, client: Client, data: Path, count: int) -> list[list[int]]:
    """The set's questions over and over, each with distinct answers. Returns the true marks."""
    file, truth, _ = exam(data)
    real, answers_to = read(file), by("question_id", truth)
    questions, rows, scores = [], list[Record](), []
    for number, question in zip(range(count), cycle(real), strict=False):
        own = answers_to[question["question_id"]]
        padded = [
            own[i % len(own)] | {"question_id": f"q{number}"} for i in range(_ANSWERS_A_QUESTION)
        ]
        questions.append(question | {"question_id": f"q{number}"})
        scores.append([int(float(row["score"])) for row in padded])
        rows += (row if i < 20 else row | {"score": ""} for i, row in enumerate(padded))
    files = product.file("key.csv", questions), product.file("rows.csv", distinct(rows, len(rows)))
    client.exams.create(_EXAM, *files)
    return scores


def _by_question(scores: list[list[int]]) -> list[dict[str, int]]:
    """Each question's marks, by the answers' numbers in the exam."""
    return [
        {str(number): score for number, score in enumerate(own, question * _ANSWERS_A_QUESTION)}
        for question, own in enumerate(scores)
    ]


@contextmanager
def _serving(product: Product, site: Site, port: int) -> Iterator[None]:
    """It ends by SIGKILL."""
    process, stranger = product.start("serve", "--port", port, "--no-link"), site.http()

    def answers() -> bool:
        try:
            return stranger.get("/health").is_success
        except httpx.TransportError:
            return False

    try:
        until(answers)
        yield
    finally:
        process.kill()
        process.wait()


def _alone(lead: httpx.Client, scores: list[list[int]]) -> Iterator[float]:
    """One marker, on the last question."""
    api, marks = f"/api/exams/{_EXAM}", _by_question(scores)[-1]

    def claim() -> dict:
        return lead.post(f"{api}/questions/{len(scores) - 1}/claims", json={"count": 1}).json()

    for _ in range(_MARKS_ALONE):
        number, start = claim()["answers"][0]["number"], time.perf_counter()
        body = {"marks": [{"number": number, "score": marks[str(number)]}]}
        decision = lead.post(f"{api}/marks", json=body).json()["decision"]
        while claim()["learnt_to"] < decision:
            time.sleep(0.1)
        yield time.perf_counter() - start


def _open(browser, site: Site, lead: httpx.Client, marker: int, questions: int):
    name = f"marker {marker}"
    context = browser.new_context(base_url=site.url)
    context.add_cookies([site.cookie(name)])
    lead.post(f"/api/exams/{_EXAM}/team", json={"name": name}).raise_for_status()
    page = context.new_page()
    page.goto(f"/exams/{_EXAM}/mark?question={marker % questions}")
    page.locator("#answer").wait_for()
    return page


def _presses(pages) -> list[dict]:
    return [press for page in pages for press in page.evaluate("run.presses")]


def _last_decision(client: Client) -> int:
    with client.connection.transaction() as session:
        return session.scalars(select(func.max(Decision.id))).one()


def _learnt_after(client: Client, seconds: int) -> list[float]:
    """For each mark of the next seconds. It is noted before the app prunes its job."""
    first, end, waits = _last_decision(client), time.monotonic() + seconds, dict[int, float]()
    same = (Job.exam_id == Decision.exam_id, Job.last_decision >= Decision.id)
    learnt = select(func.min(Job.finished_at)).where(*same).scalar_subquery()
    last = first
    while time.monotonic() < end or last > max(waits, default=first):
        time.sleep(_SECONDS_BETWEEN_NOTES)
        if time.monotonic() < end + _SECONDS_BETWEEN_NOTES:
            last = _last_decision(client)
        new = Decision.id.between(max(waits, default=first) + 1, last)
        with client.connection.transaction() as session:
            found = session.execute(select(Decision.id, learnt - Decision.created_at).where(new))
            waits |= {number: wait.total_seconds() for number, wait in found if wait}
    return [waits[number] for number in sorted(waits)]


def _spread(name: str, values: list[float]) -> None:
    p95 = quantiles(values, n=20, method="inclusive")[-1]
    show(name, {"median": median(values), "95th percentile": p95, "most": max(values)})


if __name__ == "__main__":
    main()
