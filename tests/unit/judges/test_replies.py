import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_shared.judging import LabelPrompt, MarkPrompt, PointsPrompt
from fewmark_shared.records import Label, LabelSet
from fewmark_worker.judges.messages import without_thinking

PROMPT = MarkPrompt("Why?", "", ("Because.",), 3, 1, "an answer")
LABELS = (Label("Sport"), Label("world news"), Label("财经"))


@pytest.mark.parametrize(
    ("reply", "mark", "reason"),
    [
        ("2", 2, ""),
        (" 1.5 marks.", 1.5, ""),
        ("It names 2 of the 4 causes.\nMark: 1", 1, "It names 2 of the 4 causes."),
        ("It is right. **Mark:** 3/3", 3, "It is right."),
        ("0\nIt does not say why.", 0, "It does not say why."),
        ("只答对了一半。\n得分：2分", 2, "只答对了一半。"),
        ('```json\n{"reason": "Close.", "mark": 2}\n```', 2, "Close."),
        ('{\n  "mark": "2",\n  "reason": "Close."\n}', 2, "Close."),
        ("1 mark for each cause.\n*Mark:* 2 (out of 3)", 2, "1 mark for each cause."),
        ("Mark: 2\nIt names 4 causes.", 2, "It names 4 causes."),
        ("答案正确Mark:\u00a0$2$", 2, "答案正确"),
        ("得分：\u30001．5分（满分3分）", 1.5, ""),
        ("Mark: \\boxed{2}", 2, ""),
    ],
)
def test_a_plain_mark_is_found_with_its_reason(reply, mark, reason):
    assert PROMPT.read(reply) == (mark, reason)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Correct!",
        "There are 3 reasons why this matters.",
        "Mark: 4",
        "Mark: -1",
        "Mark: 2/10",
        "Mark: 1-2",
        "Mark: 1 or 2",
        "Mark: 1,5",
        "Mark: 2%",
        "The student wrote “Mark: 3”, which earns nothing.\nMark: 0",
        "1\n2\n3",
        "Maximum mark: 2\nThe answer is wrong, and gets nothing.",
        "要点一得分：1\n要点二得分：1",
        "答案错误（本题分数：2分），不给分。",
        "扣除分数：2分，答案完全错误。",
        "Mark: 2, it says, which earns nothing.\n0",
        "Mark: 2\nWait, the unit is wrong. I should give 1.",
        "得分：2\n更正：分数应为1。",
        "Total marks: 2\nMarks obtained: 0",
        "最高得分：2分\n该答案错误，给0分。",
        "评分：2个要点均未答出，0分。",
        "学生只写了“得分：2”，不给分。",
        "The student's answer is:\n2\nwhich is wrong. No marks.",
        "1.\nThe answer is wrong. I give it 0 marks.",
        "Mark: 2\nWait, that is wrong. The correct mark is 0.",
        "Mark: 1 + 1 = 2",
        "Point 1 - mark: 1\nPoint 2 - mark: 1\nTotal: 2",
        "Mark: 1½",
        "Mark: 1 1/2",
        "得分：1分半",
        "得分：1到2分",
        "得分：1分/5分",
        "Wrong, 0 marks.\nConfidence score: 0.9",
    ],
)
def test_a_reply_without_one_plain_mark_gives_none(reply):
    assert PROMPT.read(reply) is None


@pytest.mark.parametrize(
    "reply",
    [
        "学生正确算出质量分数=20%。\nMark: 2",
        "质量分数=0.2，正确。\nMark: 2",
        "It gives Denmark: 1 correctly.\nMark: 2",
        "Maximum mark: 3\nMark awarded: 2",
        "*Mark: 2*",
        "__Mark:__ 2",
        "答案正确。（得分：2）",
        "本题得分：2",
        "Correct, so Mark: 2",
        "Mark = 2",
        "Its z-score = 1.5, which is right.\n2",
        "It is partly right. Total marks: 3\n2",
        "Mark: 2 (partially correct)",
        "得分：2分，答案基本正确。",
        "Mark: 2\nThe student gives 1 rather than 15. The market fell in 1929.",
        "Mark: 2\n理由：部分正确，漏了第3点，应为3分钟。",
        "Mark: 2\nReason: it scores 2 out of 3 marks.",
        '{"mark": 2, "max_score": 3}',
        '{"reason": "Close.", "mark": 2}',
    ],
)
def test_other_figures_and_wordings_do_not_hide_a_mark(reply):
    assert PROMPT.read(reply).mark == 2


def test_a_reason_is_kept_as_written():
    assert PROMPT.read("__init__ takes $5$ or *ptr\nMark: 2").reason == "__init__ takes $5$ or *ptr"


@given(st.text("0123456789 ./:-\nMark分"))
def test_no_reply_gives_a_mark_out_of_range(reply):
    judged = PROMPT.read(reply)
    assert judged is None or 0 <= judged.mark <= PROMPT.max_score


@given(st.sampled_from([0.25, 0.5, 1, 2]), st.integers(1, 12))
def test_each_choice_reads_as_itself(step, steps):
    prompt = MarkPrompt("Why?", "", (), step * steps, step, "")
    assert [prompt.read(c).mark for c in prompt.choices] == [step * n for n in range(steps + 1)]


def test_only_an_answer_that_gets_marks_is_asked_about_again_and_only_once():
    (control,) = PROMPT.follow_ups("1")
    assert control.text == PROMPT.text and PROMPT.question not in control.instructions
    assert [PROMPT.follow_ups("0"), PROMPT.follow_ups("?"), control.follow_ups("1")] == [()] * 3


def test_thinking_and_rambling_are_not_kept():
    assert without_thinking("<think>Mark: 0</think> Mark: 1") == "Mark: 1"
    assert without_thinking("<think>Mark: 0") == without_thinking("Mark: 1 " * 1000) == ""


@pytest.mark.parametrize(
    ("reply", "several", "label"),
    [
        ("sport", False, "Sport"),
        ("It is about a war.\nLabel: **World News**.", False, "world news"),
        ("“财经”。", False, "财经"),
        ("(none)", False, ""),
        ("Sport\nworld news", False, None),
        ("Not sport", False, None),
        ("world news | sport", True, "Sport|world news"),
        ("sport | cooking", True, None),
        ("", True, None),
    ],
)
def test_a_label_counts_only_on_a_line_of_its_own(reply, several, label):
    assert LabelPrompt(LabelSet(LABELS, multi_label=several), "a text").read(reply) == label


def test_proposed_points_must_make_the_maximum():
    prompt = PointsPrompt("Why?", 3, "a key")
    points = prompt.read("Here they are:\n2 | the axis is tilted\n- 1 mark | days are longer")
    assert points == "the axis is tilted [2]\ndays are longer [1]"
    assert prompt.read("2 | the axis is tilted") is None
    assert prompt.read("3 | the axis is tilted\n0 | days are longer") is None
