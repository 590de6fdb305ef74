import re
import tomllib
from html import unescape
from importlib.resources import files

import pytest
from axe_playwright_python.sync_playwright import Axe

from fewmark_shared.evidence.arithmetic import WrongResult
from fewmark_shared.records import Label, LabelSet

HOSTILE = '"><script>document.title="ran"</script><img src=x>{{ 7 * 7 }}{0}'


def exam(make, language="en", name="q", text="答案"):
    """A question that agrees with people, and one that favours a class."""
    wrong = {"text": text, "why": (WrongResult(text, text),)}
    rows = [make.answer(n % 3, n % 3, of="fair", group="AB"[n % 2], **wrong) for n in range(60)]
    rows += [make.answer(n % 2, n % 2, of=name, group="A") for n in range(30)]
    rows += [make.answer(2, n % 2, of=name, group=text, **wrong) for n in range(30)]
    questions = [make.question("fair"), make.question(name, text=text), make.question("unanswered")]
    return make.html(questions, rows, language, name, group="Class", later=range(5))


def test_flagged_questions_come_first_and_the_basis_is_stated(make):
    page = exam(make)
    head = unescape(page[: page.index('class="tiles"')])
    assert "Question q: fewmark is kinder than you, by 0.75 on average over 60 answers." in head
    assert "Class 答案: fewmark places these students higher than you do." in head
    assert "Class A: fewmark places these students lower" in head
    assert "fewmark marks as you do on fair." in head
    table = page[page.index('id="questions"') :]
    assert table.index('href="#q2"') < table.index('href="#q1"')
    assert re.search(r"Reviewed<small>[^<]*biased[^<]*</small><td>5<", page)
    assert re.search(r"New to the model<small>[^<]*</small><td>115<", page)


@pytest.mark.parametrize(
    ("humans", "figure", "over"),
    [([], "Not checked", False), ([2], "0 of 1", False), ([2, 0], "1 of 2", True)],
)
def test_the_error_is_what_people_found_and_never_the_models_word(make, humans, figure, over):
    rows = [make.answer(2, sure=1)] * 50 + [make.answer(2, human) for human in humans]
    page = make.html([make.question()], rows)
    assert re.search(r"Automatic marks wrong</h3>\s*<b[^>]*>(.*?)</b>", page)[1] == figure
    assert ("over your limit of 5%" in page) == over
    assert ("have had no spot check" in page) != over


def test_a_long_question_is_shown_as_far_as_what_it_asks(make):
    text = "The passage goes on. " * 200 + "Why did she leave?"
    assert text in make.html([make.question(text=text)], [make.answer(0)])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_users_text_stays_text(make, language):
    labels = LabelSet((Label(HOSTILE), Label("other")))
    texts = [make.labelled(HOSTILE, "other", text=HOSTILE, group=HOSTILE)]
    for page in (
        exam(make, language, HOSTILE, HOSTILE),
        make.html([labels], texts, language, HOSTILE, group="Class"),
    ):
        assert "&lt;script&gt;" in page
        assert "{{ 7 * 7 }}{0}" in page
        assert not re.search(r"style=|<script|<img|<link|url\(|https?:", page)
        assert "default-src 'none'" in unescape(page)


def test_many_labels_are_listed_without_a_matrix(make):
    names = [f"label {n}" for n in range(77)]
    texts = [make.labelled(names[n % 70], names[n % 70 + (n < 3)]) for n in range(700)]
    page = make.html([LabelSet(tuple(map(Label, names)))], texts)
    assert all(f"<bdi>{name}</bdi>" in page for name in names)
    assert 'id="confusions"' in page
    assert 'id="confusion"' not in page


def test_a_job_with_no_human_marks_claims_no_agreement(make):
    marks = make.html([make.question()], [make.answer(0, review=True, sure=0)])
    labels = make.html([LabelSet((Label("a"), Label("b")))], [make.labelled("a")])
    for page in (marks, labels):
        assert "agreement is not measured" in page
        assert 'class="pill meets"' not in page


def test_both_languages_have_every_entry_with_the_same_fields():
    entries = tomllib.loads((files("fewmark.reports") / "words.toml").read_text("utf-8"))
    of_labels = entries.pop("labels")
    assert all(term.keys() == {"zh"} for term in entries.pop("terms").values())
    for entry in (*entries.values(), *of_labels.values()):
        assert set(re.findall("{.*?}", entry["en"])) == set(re.findall("{.*?}", entry["zh"]))


def wide_exam(make, language):
    """Thirteen marks make the widest matrix, under a long name."""
    name = "paper_2_section_b_question_14"
    rows = [
        make.answer(n % 13, n * 5 % 13, of=name, text=f"{HOSTILE} {n % 3}", group="AB"[n % 2])
        for n in range(1300)
    ]
    return make.html([make.question(name, 12.0)], rows, language, group="Class")


def test_the_policy_lets_in_the_pages_style_and_nothing_else(make, browser):
    # The script stands for markup that got past escaping.
    smuggled = "<script>document.body.remove()</script></body>"
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.set_content(exam(make, text=HOSTILE).replace("</body>", smuggled))
    assert page.locator("article").count() == 2
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "1120px"
    assert ["script" in complaint for complaint in complaints] == [True]


OUTSIDE_THEIR_BOX = """selector => [...document.querySelectorAll(selector)].filter(each => {
    const own = each.getBoundingClientRect();
    const box = each.closest(".plots > *, .card").getBoundingClientRect();
    return own.right > box.right + 1 || box.right > innerWidth;
}).map(each => each.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_page_fits_a_phone_and_a_sheet_of_paper(make, browser, language):
    page = browser.new_page(viewport={"width": 390, "height": 8000}, bypass_csp=True)
    page.set_content(wide_exam(make, language))
    assert page.locator("#questions .pill.flagged").is_visible()
    assert page.evaluate(OUTSIDE_THEIR_BOX, ".pill, svg, table:not(.confusion), li") == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    violations = Axe().run(page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 8000})  # A4, less the margins.
    assert page.evaluate(OUTSIDE_THEIR_BOX, ".pill, svg, table, li") == []
