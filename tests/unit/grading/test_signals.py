"""A version that was saved before a signal existed goes on without it."""

import pytest

from fewmark_worker.grading import gaussian
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.lexical import prior


@pytest.mark.parametrize(
    ("table", "name"),
    [("FINDINGS", "wrong_result"), ("WORDING", "length"), ("MEANING", "centrality")],
)
def test_a_new_signal_changes_no_saved_versions_marks(sit, exams, monkeypatch, table, name):
    exam = exams["en"]
    with monkeypatch.context() as patch:
        patch.setattr(prior, table, {n: p for n, p in getattr(prior, table).items() if n != name})
        saved = sit(exam.question, exam.samples, exam.rest, full=True)
        before = saved.marks(exam.rest)
    saved.model = gaussian.load(saved.artifact, saved.context)
    assert saved.marks(exam.rest) == before

    based = sit(exam.question, exam.samples, exam.rest, base={"past": saved.artifact})
    processes = GraderState.of(based.artifact).processes
    assert name in (*processes.profile.signals, *processes.semantic.signals)
