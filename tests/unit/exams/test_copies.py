import random

import pytest

from fewmark.exams.copies import possible_copies

ESSAY = (
    "When the ice sat on the metal tray it melted first, because the tray kept bringing warmth "
    "from the room to it, while the wooden board hardly passed any along, so that one stayed frozen"
)
CHINESE = (
    "冰块放在铁盘上先融化，是因为铁盘不停地把房间里的热量传给它，而木板几乎不导热，"
    "所以木板上的那一块过了很久还是冻着的，摸起来凉不代表温度低"
)


def found(*texts, students=None, question="", references=()):
    rows = [(str(i), students[i] if students else "", text) for i, text in enumerate(texts)]
    return possible_copies(rows, question, references)


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        (ESSAY, ESSAY.upper().replace("WARMTH", "heat").replace(",", ";")),
        (CHINESE, CHINESE.replace("很久", "半天").replace("，", " ")),
    ],
)
def test_a_long_answer_with_small_changes_is_listed_unless_it_was_given(text, copy):
    assert found(text, "No idea", copy, "", text, students="abcde") == [["0", "2", "4"]]
    assert found(text, copy, students="aa") == []
    assert found(text, copy, question=f"Read: {text}") == []
    assert found(text, copy, references=["other", text]) == []


def test_short_answers_and_what_the_class_learnt_by_heart_are_not_listed():
    assert found(*["Metal conducts heat better than wood"] * 2, *["金属的导热性更好"] * 2) == []
    assert found(*[ESSAY] * 20, CHINESE, CHINESE) == [["20", "21"]]
    assert found() == found("", "?") == []


def test_exactly_the_planted_copies_are_found_among_many():
    rng = random.Random(1)
    words = [f"w{i}" for i in range(400)]
    texts = [rng.choices(words, k=50) for _ in range(5500)]
    planted = [(i, 5499 - i) for i in range(40)] + [(5100, 5101)]
    for source, target in planted:
        texts[target] = [*texts[source][:20], "changed", *texts[source][21:], "too"]
    assert found(*map(" ".join, texts)) == [[str(a), str(b)] for a, b in planted]
