"""Google Forms' and Microsoft Forms' exports."""

from fewmark.files.headers import EMAIL, NAME, STUDENT_ID, keys
from fewmark.files.platforms.exports import Export, ItemColumns
from fewmark.files.read.tables import Record


class GoogleForms(Export):
    name = "a Google Forms export"
    students = (STUDENT_ID, EMAIL, keys("username, 用户名"), NAME)
    placeholder_zeros = True
    _general = keys("timestamp, total score, score, username, 时间戳记, 总得分, 得分, 分数, 用户名")
    _score = ("{} [Score]", "{} [得分]")
    _feedback = ("{} [Feedback]", "{} [反馈]")

    def fits(self) -> bool:
        return self._has("timestamp, 时间戳记")

    def mark(self, record: Record, item: ItemColumns) -> tuple[str, str]:
        mark, _, maximum = record.cells[item.score].partition("/")
        return mark.strip(), maximum.strip()


class MicrosoftForms(Export):
    name = "a Microsoft Forms export"
    students = (STUDENT_ID, EMAIL, NAME)
    placeholder_zeros = True
    _general = keys(
        "id, start time, completion time, total points, quiz feedback, last modified time, "
        "grade posted time, 开始时间, 完成时间, 总分, 测验反馈, 上次修改时间"
    )
    _score = ("Points - {}", "分数 - {}")
    _feedback = ("Feedback - {}", "反馈 - {}")

    def fits(self) -> bool:
        return self._has("start time, 开始时间", "completion time, 完成时间")
