"""Find where an answer points to a file or a picture, which no grader here can see."""

import re

from fewmark_worker.text.forms import MAX_CHARACTERS

_EXTENSION = r"\.(?:pdf|jpe?g|png|gif|bmp|heic|webp|tiff?|svg|docx?|xlsx?|pptx?|odt|zip|mp[34]|m4a)"
_PICTURE = r"(?:image|img|picture|pic|photo|screenshot|scan|figure|diagram|drawing|sketch|graph)s?"
_FILE = rf"(?:{_PICTURE}|attachments?|files?|uploads?|pdf)"
_ATTACHMENT = re.compile(
    "|".join(
        [
            r"\battachments?\s?[:：].*",
            r"附件\s?[:：].*",
            r"<img\b[^>]{0,2000}>?|!\[[^\]\n]{0,200}\]\([^)]*\)?|data:image/\S*",
            rf"[\[【](?:{_FILE}|图片?|图像|照片|附件|文件)(?:\s?[:：\d][^\]】\n]{{0,200}})?[\]】]",
            rf"\[[^\[\]\n]{{1,200}}{_EXTENSION}\]",
            rf"(?<![\w-])[\w-]{{1,200}}{_EXTENSION}(?![a-z])(?:\s?\([\d.,]+\s?[kmg]?b\))?",
            rf"\b(?:see|refer to|check)\s(?:(?:the|my|in)\s){{0,2}}(?:attached|uploaded|{_FILE})\b",
            rf"\b(?:attached|uploaded)\s(?:(?:a|an|the|my|as|in)\s){{0,2}}(?:{_FILE}|work(?:ing)?s?)\b",
            rf"\b(?:{_FILE}|answers?|work(?:ing)?s?|solution)\s(?:(?:is|are)\s)?(?:attached|uploaded)\b(?!\sto\b)",
            rf"\b(?:answers?|work(?:ing)?s?|solution|it)\s(?:is|are)\s[io]n\s(?:the|my)\s(?:{_FILE}|paper)\b",
            rf"\A\W*(?:attached|uploaded|{_FILE})\W*\Z",
            r"(?<![可看常意])[详请参]?见[下上附]?(?:附件|图片?|照片|截图|文件|答题[纸卡])|如[下附]?图(?![像形书案])",
            r"在(?:附件|图片|照片)[里中上]|已(?:拍照|上传)|拍照上传|\A\W*(?:附件|图片|照片)\W*\Z",
        ]
    ),
    re.IGNORECASE,
)


def without_attachments(text: str, references: str) -> str:
    """With a space for each mention of one, but for those that the `references` hold too."""
    known = references.casefold()
    head = _ATTACHMENT.sub(
        lambda found: found[0] if found[0].casefold() in known else " ", text[:MAX_CHARACTERS]
    )
    return head + text[MAX_CHARACTERS:]
