import pytest

from fewmark_worker.checks.clock import read

WHEN = "When does the train arrive?"


def outcome(result):
    return "?" if result.doubt else "+" if result.share == 1 else "-"


@pytest.mark.parametrize(
    ("question", "key", "expected", "answers"),
    [
        (WHEN, "15:25", "+", ["15:25", "1525", "15.25", "15h25", "3:25 pm", "3.25 P.M."]),
        (WHEN, "15:25", "+", ["It arrives at 15:25.", "１５：２５", "下午3点25分", "下午3點25分"]),
        (WHEN, "15:25", "-", ["15:35", "3:25 am", "03:25", "4:25", "上午3点25分"]),
        (WHEN, "15:25", "?", ["3:25", "15:25 or 15:35", "twenty-five past three", "25:15", ""]),
        (WHEN, "3 pm", "+", ["15:00", "3:00pm", "下午3点整"]),
        (WHEN, "3 pm", "?", ["3 o'clock"]),
        (WHEN, "12:10 am", "+", ["00:10", "凌晨12点10分"]),
        (WHEN, "12:10 am", "-", ["12:10 pm", "中午12点10分"]),
        ("火车几点到？", "晚上8点半", "+", ["20:30", "答：晚上8点30分", "8:30 pm"]),
        ("火车几点到？", "晚上8点半", "-", ["早上8点半", "晚上8点"]),
        ("火车几点到？", "中午11点半", "+", ["11:30 am"]),
        ("Write 3:25 pm as a 24-hour time.", "15:25", "+", ["15:25", "1525"]),
        ("Write 3:25 pm as a 24-hour time.", "15:25", "?", ["3:25 pm"]),
        ("Write 15:25 as a 12-hour time.", "3:25 pm", "?", ["15:25", "3:25"]),
    ],
)
def test_times_as_pupils_type_them(question, key, expected, answers):
    check = read(key, question)
    assert {a: outcome(check.judge(a)) for a in answers} == dict.fromkeys(answers, expected)


@pytest.mark.parametrize(
    ("question", "key"),
    [
        ("Simplify 28:60.", "14:30"),
        ("Find the ratio of the time walked to the time run.", "14:30"),
        ("When was the treaty signed?", "1919"),
        ("Find the time taken, in seconds.", "3.25"),
        (WHEN, "25:10"),
        (WHEN, "15:25 on Monday"),
    ],
)
def test_a_key_of_another_kind_is_left_alone(question, key):
    assert read(key, question) is None


def test_the_key_and_the_clock_asked_for_are_shown():
    check = read(" 15:25 ", "Give the time on the 24-hour clock.")
    assert (check.kind, check.accepts, check.demands) == ("time of day", ("15:25",), ("24-hour",))
