"""A small exam in Chinese accounting and English science, and school questions with printed keys.

All are model-written and model-labelled.
"""

from importlib.resources import files
from pathlib import Path

from fewmark_shared.errors import InputError


def copy_to(folder: Path) -> tuple[Path, Path]:
    """The exam's two files, with the school's put beside them. Copies already there are kept."""
    copies = folder / "questions.csv", folder / "answers.csv"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for copy in (*copies, folder / "school-questions.csv", folder / "school-answers.csv"):
            if not copy.exists():
                # With a byte order mark, Excel reads the Chinese as UTF-8.
                copy.write_text((files(__name__) / copy.name).read_text("utf-8"), "utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot write the demo into {folder}: {error.strerror}") from error
    return copies
