"""Bytes to text: the guess, what is shown of it, and an encoding that the user names."""

from io import BytesIO

import pytest
from starlette.datastructures import UploadFile

from fewmark import Client, TextFile
from fewmark.files import read_answers, together
from fewmark.web import uploads
from fewmark.web.setup import drafts
from fewmark_shared.errors import InputError
from fewmark_shared.tables import Draft

CLASSES = {
    "gbk": ["光被空气散射", "600×1%＝6万元", "不知道", "蓝光的波长比较短"],
    "big5": ["800×2%＝16萬元", "十六萬", "光被空氣散射", "800÷50=16"],
    "cp932": ["青い光が散乱するため", "十六です", "わかりません", "800÷50=16"],
    "cp1252": ["It’s the air", "I don’t know why", "blue light – the shortest", "at 25°C"],
}
SIGNS = ["€20", "x² ÷ ±0.5", "★★★★", "x≠1", "（万元）", "😊"]


def table(texts):
    return "student_id,question_id,answer\n" + "".join(
        f"s{i},Q1,{text}\n" for i, text in enumerate(texts)
    )


def texts_in(source, questions):
    return [row.text.text for row in read_answers(source, questions).rows]


@pytest.mark.parametrize("encoding", CLASSES)
def test_a_code_page_is_guessed_and_a_line_is_shown(file, questions, encoding):
    path = file(table(CLASSES[encoding]), encoding=encoding)
    assert texts_in(path, questions) == CLASSES[encoding]
    guess = TextFile(path).guess
    assert (guess.line, guess.text) == (2, f"s0,Q1,{CLASSES[encoding][0]}")
    assert f"read as {guess.encoding}" in read_answers(path, questions).layout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_guess(file, questions, encoding):
    for text in SIGNS:
        source = TextFile(file(table([text]), encoding=encoding))
        assert (texts_in(source, questions), source.guess) == ([text], None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("light", "utf-16-le"), ("光被空气散射", "utf-32"), ("สวัสดีครับแสงกระเจิง", "cp874")],
)
def test_a_rare_encoding_is_refused_until_it_is_named(file, questions, encoding, text):
    path = file(table([text]), encoding=encoding)
    with pytest.raises(InputError) as refused:
        texts_in(path, questions)
    assert refused.value.remedy == "name_encoding"
    assert texts_in(TextFile(path, encoding), questions) == [text]


def test_ascii_is_no_guess(file):
    assert TextFile(file(table(["light"]))).guess is None


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize(("before", "copies"), [(6000, 1), (0, 2000)])
def test_a_file_longer_than_the_sample_of_its_bytes(file, questions, encoding, before, copies):
    texts = ["600*1%=6"] * before + [*CLASSES["gbk"], "😊"] * copies
    assert texts_in(file(table(texts), encoding=encoding), questions) == texts


def test_the_part_of_a_long_line_that_is_shown_is_not_ascii(file):
    path = file(table(["working " * 50 + "光被空气散射，蓝光的波长比较短" * 20]), encoding="gbk")
    assert "working 光被空气散射" in TextFile(path).guess.text


@pytest.mark.parametrize(
    ("text", "encoding"), [("６", "shift_jis"), ("对", "GBK"), ("ą", "cp1257")]
)
def test_a_named_encoding_is_used(file, questions, text, encoding):
    source = TextFile(file(table([text]), encoding=encoding), encoding)
    assert (texts_in(source, questions), source.guess) == ([text], None)


def test_a_name_that_does_not_fit_is_refused(file, questions):
    path = file(table(CLASSES["gbk"]), encoding="gbk")
    with pytest.raises(InputError, match=r"input\.csv: not utf-8 text"):
        texts_in(TextFile(path, "utf-8"), questions)
    for name in ("klingon", "base64", "a\0"):
        with pytest.raises(InputError, match="is not an encoding"):
            TextFile(path, name)


@pytest.mark.parametrize("encoding", ["utf-8", "cp950", "utf-16"])
def test_one_name_for_several_files_leaves_unicode_alone(file, questions, encoding):
    path = file(table(CLASSES["big5"]), encoding=encoding)
    source = TextFile(path, "cp950").among_others()
    assert (texts_in(source, questions), source.guess) == (CLASSES["big5"], None)


@pytest.mark.parametrize("key", ["铁", "氮气", "√"])
def test_a_small_file_is_guessed_with_the_others(file, key):
    small = TextFile(file(f"1,{key},1", "questions.csv", "gbk"))
    answers = TextFile(file(table([*CLASSES["gbk"], key]), encoding="gbk"))
    assert small.among_others([small, answers]).guess.text == f"1,{key},1"


def test_a_small_file_in_utf8_owes_nothing_to_the_others(file):
    small = TextFile(file("1,at 25°C,1", "questions.csv"))
    answers = TextFile(file(table(CLASSES["gbk"]), encoding="gbk"))
    assert [*small.among_others([answers]).lines()] == ["1,at 25°C,1"]


def test_excels_unicode_text_is_read_under_its_own_name(file, questions):
    path = file("question_id\tanswer\r\nQ1\t光, 散射\r\n", "answers.txt", "utf-16")
    assert texts_in(path, questions) == ["光, 散射"]


def test_the_client_and_the_app_guess_a_small_key_beside_the_answers(file, tmp_path):
    key = file("question_id,reference,max_score\nQ1,铁,1\n", "questions.csv", "gbk")
    answers = file(table([*CLASSES["gbk"], "铁"]), encoding="gbk")
    assert "铁" not in TextFile(key).guess.text
    with Client(home=tmp_path / "home") as client:
        assert "铁" in repr(list(client.check(str(key), answers=answers)))
    draft = Draft(kind="grading", file_name="a.csv", data=answers.read_bytes(), encoding="")
    drafts.add_key(draft, TextFile(key))
    assert (draft.key[0]["reference"], draft.encoding) == ("铁", "")


def test_rows_and_a_named_encoding_stay_as_given(file):
    given = {"rows": [{"answer": "a"}], "named": TextFile(file("a"), "cp950"), "labels": None}
    assert together(given) == given


def test_excels_unicode_text_can_be_uploaded(questions):
    content = table(["铁"]).replace(",", "\t").encode("utf-16")
    with uploads.saved(UploadFile(BytesIO(content), filename="答案.txt")) as source:
        assert texts_in(source, questions) == ["铁"]
