"""Read a key as it was printed, and check answers against it.

sections → labels, marks → points        `divide` makes marking points of one reference
notes → reference → checker → answer_key `AnswerKey` checks an answer on each point
"""

from fewmark_worker.keys.answer_key import AnswerKey
from fewmark_worker.keys.points import Division, divide

__all__ = ["AnswerKey", "Division", "divide"]
