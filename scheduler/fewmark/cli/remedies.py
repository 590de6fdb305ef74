"""What the user can do about an error, in the command line's own terms."""

from fewmark_shared.errors import FewmarkError

REMEDIES = {
    "all_human": "If all in that column are people's, pass --column {name}={name}",
    "changed_maximum": "If the file is older than the exam's maximum, delete that question's rows "
    "from it, or mark in a new file from `fewmark exams results`. If the maximum has yet to be "
    "changed, `fewmark exams questions` does that and keeps the marks.",
    "choose_attempt": "Pass --attempt last, best or first.",
    "correct_job": "`fewmark jobs correct` makes one.",
    "delete_job": "`fewmark jobs delete {job}` deletes that job, with all its regrades.",
    "draw_audit": "`fewmark jobs audit {job} --out FILE` draws one.",
    "exam_exists": "`fewmark exams show {exam}` shows it; `fewmark exams delete` frees the name.",
    "force": "--force does it all the same.",
    "give_labels": "Give them with --labels FILE.",
    "give_marks": "Give them with --marks FILE.",
    "judge_exists": "`fewmark judges delete {judge}` frees the name.",
    "keep_marks": "To correct the key and keep them, run `fewmark exams questions {exam} FILE`. "
    "Or give a copy of {file} as --marks, choose another --out, or pass --force.",
    "keep_text": "If a spreadsheet rewrote the cell, use xlsx instead of CSV.",
    "list_exams": "`fewmark exams list` shows them all.",
    "list_jobs": "`fewmark jobs list` shows them all. The app deletes those that it has replaced.",
    "list_judges": "`fewmark judges list` shows them all.",
    "list_models": "`fewmark models list` shows them all.",
    "multi_label": "If a text may have several, start with --multi-label.",
    "name_column": 'Name its column with --column "{name}=HEADER"',
    "name_encoding": "Or pass --encoding: gb18030, cp950 (Big5), cp932 (Shift-JIS) or cp1252.",
    "name_marker": "Pass --marker NAME, or fill in the column `marker`.",
    "name_model": "--trust-remote-code is for a model named by --encoder or --lm.",
    "old_marks": "Say what becomes of the old marks: --old-marks scale, keep or withdraw.",
    "retry_job": "`fewmark jobs retry {job}` takes it up again.",
    "show_audit": "`fewmark jobs show {job}` has its bound.",
    "trust_code": "Allow that with --trust-remote-code.",
    "use_as_base": "To learn from that version, use --base {version} in place of --model.",
    "wait_for_job": "`fewmark jobs wait {job}` waits for it.",
    "write_again": "`fewmark jobs results {job} --out FILE` writes them again.",
}


def worded(error: FewmarkError) -> str:
    remedy = REMEDIES[error.remedy].format_map(error.details) if error.remedy else ""
    return f"error: {error}\n{remedy}".rstrip()
