import pytest

from fewmark import InputError
from tests.support import random_models
from tests.support.csv_files import read, write

LABELS = [{"label": "sport"}, {"label": "cooking"}]
TEXTS = [
    {"id": "1", "text": "The striker scored twice in the cup final", "label": "sport"},
    {"id": "2", "text": "Simmer the onions in butter until soft", "label": "cooking"},
    {"id": "3", "text": "Wimbledon crowns a new tennis champion", "label": ""},
    {"id": "4", "text": "A quick recipe for baking bread", "label": ""},
]


def test_texts_are_labelled_explained_and_corrected(run, client, tmp_path):
    texts, labels = write(tmp_path / "t.csv", TEXTS), write(tmp_path / "l.csv", LABELS)
    out = tmp_path / "out.csv"
    run("classify", texts, "--labels", labels, "--out", out)
    rows = read(out)
    assert [row["label"] for row in rows] == ["sport", "cooking", "sport", "cooking"]
    assert [row["status"] == "human" for row in rows] == [True, True, False, False]
    assert all(row["explanation"] for row in rows)

    job = client.jobs.list(1)[0]
    stored = client.classify(TEXTS[2:], model=job.model_version)
    assert [o.result for o in client.jobs.results(stored.id)] == [
        o.result for o in client.jobs.results(job.id)
    ][2:]
    with pytest.raises(InputError, match="labels have changed"):
        client.classify(TEXTS[2:], [*LABELS, {"label": "law"}], model=job.model_version)

    rows[2]["label"] = "cooking"
    corrected = client.jobs.correct(job.id, rows)
    assert (corrected.added, corrected.regrade.counts.human) == (1, 3)


def test_a_trained_prompt_keeps_its_knowledge(client, tmp_path):
    random_models.masked_lm(tmp_path)
    knowledge = [{"entity": "Wimbledon", "concept": "tournament"}]
    trained = client.train(
        TEXTS,
        name="topics",
        labels=LABELS,
        method="ptckt",
        lm=tmp_path,
        knowledge=knowledge,
        epochs=1,
    )
    (outcome,) = client.jobs.results(client.classify(TEXTS[2:3], model=trained.model_version).id)
    assert (outcome.result.entity, outcome.result.concept) == ("Wimbledon", "tournament")
    assert "tournament" in outcome.explanation
