import pytest

from fewmark import InputError
from tests.support import random_models
from tests.support.csv_files import read, write
from tests.support.topics import THINGS, TRUTH

SMALL = "sentence-transformers/all-MiniLM-L6-v2"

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


def test_a_group_with_no_label_is_reported_and_becomes_one(client):
    examples = [text for text, label in list(TRUTH.items())[::4] if label != "music"]
    rows = [
        {"id": str(n), "text": text.text, "label": label if text in examples else ""}
        for n, (text, label) in enumerate(TRUTH.items())
    ]
    music = [row for row, label in zip(rows, TRUTH.values(), strict=True) if label == "music"]
    for row, said in zip(music[::7], ["(none)", "other"] * 2, strict=False):
        row["label"] = said
    labels = [{"label": name} for name in [*THINGS, "other"] if name != "music"]
    client.exams.create("unlisted", rows, labels=labels, encoder=SMALL)
    (group,) = client.exams.missing_labels("unlisted")
    shown = group.typical + group.given_none
    assert {TRUTH[row.text] for row in shown} == {"music"}
    assert [row.human.label for row in shown if row.human] == ["other"] * 4
    client.exams.add_label("unlisted", "music", [row.id for row in shown])
    outcomes = list(client.exams.results("unlisted"))
    assert sum(o.label == TRUTH[o.row.text] for o in outcomes) > 0.95 * len(rows)


def test_several_labels_go_through_files_and_corrections(run, client, tmp_path):
    rows = [{"text": t.text, "label": label} for t, label in list(TRUTH.items())[::4]]
    rows += [
        {"text": "wolf and cake", "label": "food|animals"},
        {"text": "bus and soup", "label": ""},
    ]
    texts, out = write(tmp_path / "t.csv", rows), tmp_path / "out.csv"
    labels = write(tmp_path / "l.csv", [{"label": name} for name in THINGS])
    run("classify", texts, "--labels", labels, "--multi-label", "--encoder", SMALL, "--out", out)
    found = read(out)
    assert [row["label"] for row in found[-2:]] == ["animals|food", "food|vehicles"]
    found[-1]["label"] = "vehicles|music"
    regrade = client.jobs.correct(client.jobs.list(1)[0].id, found).regrade
    assert [o.label for o in client.jobs.results(regrade.id)][-1] == "music|vehicles"
