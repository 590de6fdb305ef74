import os
import re
import shutil
import subprocess
import tomllib
from importlib.resources import files

import pytest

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
    assert "Flagged: 1 of 2 questions" in page
    assert page.index('href="#q2"') < page.index('href="#q1"')
    assert "Groups flagged: 2" in page
    assert re.search(r"Reviewed<small>[^<]*biased[^<]*</small><td>5<", page)
    assert re.search(r"New to the model<small>[^<]*</small><td>115<", page)


def test_a_few_bad_checks_outweigh_the_models_estimate(make):
    rows = [make.answer(2, sure=0.99)] * 50
    good, bad = (make.html([make.question()], [*rows, make.answer(2, human)]) for human in (2, 0))
    assert "own estimate" in good
    assert "over the error limit" not in good
    assert "1 of 1 checked" in bad
    assert "over the error limit of 5%" in bad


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
        assert not re.search(r"<script|<img|<link|url\(|https?:", page)
        assert "default-src 'none'" in page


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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
@pytest.mark.parametrize(("language", "title"), [("en", "Marking report"), ("zh", "阅卷报告")])
def test_the_page_loads_in_chromium(make, tmp_path, language, title):
    # The script stands for markup that got past escaping: the page's policy must stop it.
    smuggled = "<script>document.body.remove()</script></body>"
    path = tmp_path / "report.html"
    path.write_text(exam(make, language, text=HOSTILE).replace("</body>", smuggled), "utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--enable-logging=stderr",
        "--dump-dom",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    shown = subprocess.run(
        ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=True,
    )

    assert f"<h1>{title}" in shown.stdout
    assert (shown.stdout.count("</article>"), shown.stdout.count("</svg>")) == (2, 5)
    (complaint,) = [line for line in shown.stderr.splitlines() if ":CONSOLE" in line]
    assert "Content Security Policy" in complaint
