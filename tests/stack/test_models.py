import json
import shutil
from contextlib import nullcontext
from zipfile import ZipFile

import pytest

from fewmark import InputError, ModelError, NotFoundError
from fewmark.local.stack import Stack
from fewmark_shared.options import Pretrained
from fewmark_shared.settings import Settings
from fewmark_shared.store.database import Database
from fewmark_worker.stages.model_store import ModelStore
from tests.support import random_models
from tests.support.csv_files import read, write


def results(client, job):
    return [outcome.result for outcome in client.jobs.results(job.id)]


def test_a_version_records_where_it_came_from(run, english):
    assert (
        "physics:1" in run("train", english.questions, english.answers, "--name", "physics").stdout
    )
    run("train", english.questions, english.answers, "--name", "physics", "--base", "physics")
    shown = json.loads(run("models", "show", "physics", "--json").stdout)
    assert (shown["version"], shown["parent"], shown["data"]) == (
        "physics:2",
        "physics:1",
        "answers.csv",
    )
    assert shown["samples"] == shown["agreement"]["count"] == 8
    assert [len(model["revision"]) for model in shown["pretrained"]] == [40]
    assert "physics:1" in run("models", "list").stdout
    assert "torch" in run("models", "show", "physics:1").stdout


def test_a_stored_version_gives_a_text_one_result_whatever_its_neighbours(client, english):
    model = client.train(english.questions, english.answers, name="stable").model_version
    texts = [f"The axis leans by {n} degrees{', they say' * n}." for n in range(12)]
    rows = [{"question_id": "seasons", "answer": text} for text in texts]
    together = client.grade(english.questions, rows, model=model)
    assert together.model_version == model
    alone = client.grade(english.questions, rows[5:6], model=model)
    assert results(client, alone) == results(client, together)[5:6]


def test_a_version_is_refused_for_what_it_was_not_made_for(run, client, english, sums):
    client.train(english.questions, english.answers, name="strict")
    reworded = [row | {"reference": "Distance from the sun."} for row in read(english.questions)]
    with pytest.raises(InputError, match="reference of question 'seasons' has changed"):
        client.grade(reworded, english.answers, model="strict")
    with pytest.raises(InputError, match="has no question 'q'"):
        client.grade(sums.questions, sums.answers, model="strict")
    with pytest.raises(InputError, match="cannot go with max_error"):
        client.grade(english.questions, english.answers, model="strict", max_error=0.2)
    given = (english.questions, english.answers, "--model", "strict", "--seed", 1, "--detach")
    assert "use --base strict:1 in place of --model" in run("grade", *given, fails=True).stderr
    with pytest.raises(InputError, match="cannot learn from strict:1"):
        client.grade(english.questions, english.answers, base="strict", method="demonstrations")
    with pytest.raises(NotFoundError, match="no model strict:2"):
        client.grade(english.questions, english.answers, model="strict:2")


def test_a_worse_version_is_promoted_only_by_force_and_can_be_rolled_back(
    run, client, english, tmp_path
):
    marked = [row for row in read(english.answers) if row["score"]]
    client.train(english.questions, marked, name="exam")
    client.train(
        english.questions, [r | {"score": 2 - int(r["score"])} for r in marked], name="exam"
    )
    unseen = [
        {"question_id": "seasons", "answer": f"Well, {row['answer']}", "score": row["score"]}
        for row in marked
    ]
    marks, jobs = write(tmp_path / "unseen.csv", unseen), client.jobs.list()
    run("models", "promote", "exam:1")
    assert "is worse" in run("models", "promote", "exam:2", "--marks", marks, fails=True).stderr
    assert client.models.show("exam@production").version == "exam:1"
    assert client.jobs.list() == jobs

    run("models", "promote", "exam:2", "--force")
    assert client.models.show("exam:2").aliases == ("production",)
    with pytest.raises(ModelError, match="exam@production"):
        client.models.delete("exam:2")
    assert "exam:1 again" in run("models", "rollback", "exam").stdout
    with pytest.raises(NotFoundError, match="no earlier version"):
        client.models.rollback("exam")


def test_a_comparison_credits_no_version_with_marks_that_it_learnt(client, english):
    first, second = (client.train(english.questions, english.answers, name="twin") for _ in "12")
    compared = client.models.compare(first.model_version, second.model_version)
    assert compared.of_first == compared.of_second == client.models.show("twin").agreement
    assert not compared.second_is_worse


def test_a_local_encoder_lives_on_in_postgres_and_in_an_export(run, client, english, tmp_path):
    folder, archive = tmp_path / "encoder", tmp_path / "model.zip"
    random_models.masked_lm(folder)
    random_models.add_modules(folder, {"pooling_mode": "cls"}, "Dense")
    job = client.train(english.questions, english.answers, name="own", encoder=folder, detach=True)
    shutil.rmtree(folder)
    client.jobs.wait(job.id)
    assert "students' text" in run("models", "export", "own", "--out", archive).stdout
    graded = client.grade(english.questions, english.answers, model="own")
    before, described = results(client, graded), client.models.show("own")
    assert [encoder.whole_pipeline for encoder in described.pretrained] == [True]

    for each in (job, graded):
        client.jobs.delete(each.id)
    client.models.delete("own")
    assert "own:2" in run("models", "import", archive).stdout
    imported = client.models.show("own")
    assert (imported.agreement, imported.pretrained) == (described.agreement, described.pretrained)
    assert results(client, client.grade(english.questions, english.answers, model="own")) == before


def test_a_damaged_export_is_refused(client, sums, tmp_path):
    client.train(sums.questions, sums.answers, name="sent")
    client.models.export("sent", tmp_path / "good.zip")
    with ZipFile(tmp_path / "good.zip") as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name) + b" ")
    with pytest.raises(InputError, match="do not match their hash"):
        client.models.import_(tmp_path / "bad.zip", "received")
    with pytest.raises(InputError, match="is not a model"):
        client.models.import_(sums.answers)
    assert client.models.list("received") == []


def test_a_workers_copy_of_an_upload_is_mended_and_stays_in_its_folder(
    client, home, english, tmp_path
):
    random_models.masked_lm(tmp_path / "encoder")
    client.train(english.questions, english.answers, name="copied", encoder=tmp_path / "encoder")
    uploaded, database = (
        client.models.show("copied").options.encoder,
        Database(Stack(home).database_url),
    )

    def unpack(pretrained):
        return ModelStore(database, Settings(home=tmp_path), nullcontext).models.folder(pretrained)

    weights = unpack(uploaded) / "model.safetensors"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-4] + b"oops")
    assert (unpack(uploaded) / "model.safetensors").read_bytes() == whole
    with pytest.raises(ModelError, match="outside itself"):
        unpack(Pretrained("stray", files=(("../config.json", uploaded.files[0][1]),)))
    database.close()
