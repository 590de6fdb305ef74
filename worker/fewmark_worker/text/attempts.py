"""Tell an answer that makes no attempt, such as "no idea" or a dash."""

import re

from fewmark_worker.text.forms import squeeze

# For folded text without its spaces.
_NO_ATTEMPT = re.compile(
    r"(?:[-—–~*/#]|解|答案?|证明|answer|ans|solution|sorry|对不起)*+"
    r"(?:(?:这题|这道题)?我?(?:也|真的?)?(?:不会[做写]?|不知道|不清楚|不懂|忘记?了|没学过)[啊呀了]?"
    r"|i?(?:donotknow|dunno|havenoidea|noidea|forgot|m?notsure|amnotsure)|idk|n/a|noanswer)?"
)


def is_no_attempt(text: str) -> bool:
    """Blank text is one too. Only the key can tell where 不会 or a dash is the answer itself."""
    return bool(_NO_ATTEMPT.fullmatch(squeeze(text)))
