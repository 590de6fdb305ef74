"""Random sequences of marks, old files, key changes and late scripts, against a plain model."""

import random
from dataclasses import dataclass, field
from itertools import combinations, count

import pytest

from fewmark import InputError
from tests.support.csv_files import read

THRESHOLD = 1


@dataclass(eq=False)
class Mark:
    marker: str
    score: float
    final: bool = False


@dataclass
class Script:
    """The marks that count, and every score that was ever taken in."""

    marks: list = field(default_factory=list)
    ever: list = field(default_factory=list)
    threshold: float = THRESHOLD

    def stands(self):
        scores = [mark.score for mark in self.marks]
        if len(scores) < 2:
            return scores[0] if scores else None
        a, b = min(combinations(scores, 2), key=lambda pair: (abs(pair[0] - pair[1]), -sum(pair)))
        return (a + b) / 2 if abs(a - b) <= self.threshold else None

    def give(self, mark, instead_of):
        self.marks = [each for each in self.marks if each not in instead_of]
        if mark:
            self.ever.append((mark.marker, mark.score))
            self.marks += [] if any(each.final for each in self.marks) else [mark]


class Play:
    def __init__(self, client, folder, seed):
        self.exams, self.folder, self.rng = client.exams, folder, random.Random(seed)
        self.name, self.top, self.key = f"played-{seed}", 8, "42"
        self.scripts, self.files = {"s0": Script(), "s1": Script()}, []
        # Scores that no one else gives, so that a change is never taken for an old mark.
        self.unusual = count(1 / 512, 1 / 256)
        self.exams.create(self.name, self.questions(), self.rows(), threshold=THRESHOLD)

    def questions(self):
        return [{"question_id": "q", "reference": self.key, "max_score": self.top}]

    def rows(self):
        return [{"answer_id": s, "question_id": "q", "answer": f"4{s[1:]}"} for s in self.scripts]

    def any_script(self):
        return self.rng.choice(list(self.scripts.items())[:3])

    def mark_blind(self):
        (name, script), mark = (
            self.any_script(),
            Mark(self.rng.choice("ABC"), self.rng.randrange(5)),
        )
        self.exams.mark(self.name, [{"answer_id": name, "score": mark.score}], marker=mark.marker)
        if (mark.marker, mark.score) not in script.ever:  # Or it is an old sheet, sent again.
            script.give(mark, [each for each in script.marks if each.marker == mark.marker])

    def decide(self):
        (name, script), mark = self.any_script(), Mark("", next(self.unusual), final=True)
        self.exams.mark(self.name, [{"answer_id": name, "score": mark.score}], lead=True)
        script.give(mark, script.marks)

    def return_a_file(self):
        """Any that was ever written: untouched, or with one mark changed or emptied."""
        top, rows, shown = self.rng.choice(self.files)
        place = self.rng.randrange(2)
        name, rows = rows[place]["answer_id"], list(rows)
        (stood, marks), script = shown[name], self.scripts[name]
        new = self.rng.choice(["left", None, Mark("", self.rng.randrange(5) + next(self.unusual))])
        if new != "left":
            rows[place] = rows[place] | {"human_score": new.score if new else ""}
        if top != self.top:
            if any(row["human_score"] for row in rows):
                with pytest.raises(InputError, match="out of"):
                    self.exams.mark(self.name, rows)
            return
        self.exams.mark(self.name, rows)
        if new != "left":
            seen = script.marks if script.stands() == stood else marks
            script.give(new, [] if stood is None else seen)

    def correct_the_key(self):
        self.key = self.rng.choice(["40", "41", "42"])
        self.exams.questions(self.name, self.questions())

    def raise_the_maximum(self):
        self.top *= 2
        self.exams.questions(self.name, self.questions(), old_marks="scale")
        for script in self.scripts.values():
            script.threshold *= 2
            if any(mark.score for mark in script.marks):
                for mark in script.marks:
                    mark.score *= 2
                    script.ever.append((mark.marker, mark.score))

    def add_a_script(self):
        self.scripts[f"s{len(self.scripts)}"] = Script(threshold=self.scripts["s0"].threshold)
        assert self.exams.add(self.name, self.rows()).added == 1

    def check(self):
        self.exams.write(self.name, self.folder / "marks.csv")
        rows = read(self.folder / "marks.csv")
        for row, script in zip(rows, self.scripts.values(), strict=True):
            found = float(row["human_score"]) if row["human_score"] else None
            assert found == pytest.approx(script.stands())
            if script.marks:
                assert row["status"] == ("review" if script.stands() is None else "human")
        shown = {name: (each.stands(), list(each.marks)) for name, each in self.scripts.items()}
        self.files.append((self.top, rows, shown))


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_loses_a_mark(client, tmp_path, seed):
    play = Play(client, tmp_path, seed)
    moves = {
        play.mark_blind: 7,
        play.return_a_file: 9,
        play.decide: 1,
        play.correct_the_key: 1,
        play.raise_the_maximum: 1,
        play.add_a_script: 1,
    }
    play.check()
    for move in play.rng.choices(list(moves), list(moves.values()), k=30):
        move()
        play.check()
    for name, script in play.scripts.items():
        steps = client.jobs.trail(client.exams.learnt(play.name), name).steps
        assert [(s.marker, s.given.score) for s in steps if s.act and s.given] == script.ever
