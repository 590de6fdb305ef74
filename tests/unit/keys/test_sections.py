import pytest

from fewmark_worker.keys.sections import answer_section


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("4 × 9 = 36", "4 × 9 = 36"),
        ("The answer: nobody knows", "The answer: nobody knows"),
        ("【答案】36【解析】4×9=36，不是13", "36"),
        ("【解析】4×9=36，不是13【答案】36", "36"),
        ("【考点】乘法【答案】36【提示】先算4×9", "36"),
        ("【參考答案】36【詳解】4×9=36", "36"),
        ("36【解析】4×9=36", "36"),
        ("答案：36\n解析：4×9=36", "36"),
        ("【答案】见解析【解析】4×9=36", "4×9=36"),
        ("【答案】略【解析】4×9=36【点评】基础题", "4×9=36"),
        ("【分析】用乘法【解答】4×9=36【点评】基础题", "4×9=36"),
        ("(1)【答案】36【解析】4×9(2)【答案】13【解析】4+9", "(1)36\n(2)13"),
        ("Answer: 36\nExplanation: 4 rows of 9\nHint: multiply", "36"),
        ("【提示】用乘法", "【提示】用乘法"),
    ],
)
def test_the_answer_is_told_from_what_is_printed_with_it(reference, answer):
    assert answer_section(reference) == answer
