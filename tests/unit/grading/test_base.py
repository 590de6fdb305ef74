from msgspec.structs import replace

from fewmark_worker.grading.gaussian.state import GraderState


def test_an_unchanged_question_keeps_its_samples_and_newer_marks_win(sit, exams, taught):
    exam = exams["en"]
    remarked, kept = list(exam.samples)[:2]
    sitting = sit(exam.question, {remarked: 1}, exam.rest, base={"q": taught["en"].artifact})
    assert [mark.score for mark in sitting.marks([remarked, kept])] == [1, 2]
    assert sitting.reasons(kept)["SameAsSample"].id == "base:s1"
    assert len(GraderState.of(sitting.artifact).marked) == len(exam.samples)
    assert set(sitting.fitted.held_out) == {"s0"}


def test_old_marks_that_the_new_ones_contradict_are_dropped(sit, exams):
    exam = exams["en"]
    perverse = sit(exam.question, {text: 2 - mark for text, mark in exam.rest.items()})
    sitting = sit(exam.question, exam.samples, base={"q": perverse.artifact})
    assert len(GraderState.of(sitting.artifact).marked) == len(exam.samples)


def test_a_changed_question_gets_no_old_samples(sit, exams, taught):
    question = replace(exams["en"].question, text="Why does the spoon get hot?")
    assert GraderState.of(sit(question, base={"q": taught["en"].artifact}).artifact).marked == ()


def test_a_habit_of_past_questions_is_used_only_where_it_helps(sit, exams):
    """The past markers liked short answers far from the reference."""
    past, exam = exams["zh"], exams["en"]
    habit = sit(past.question, {text: 2 - mark for text, mark in past.answers.items()}).artifact
    base = {f"past{n}": habit for n in range(20)}
    few = dict(list(exam.answers.items())[::7])

    def weights(samples, **options):
        sitting = sit(exam.question, samples, exam.rest, **options)
        return GraderState.of(sitting.artifact).processes.points[0].weights.tolist()

    alike = {text: 2 - mark for text, mark in few.items()}
    assert sum(weights(alike, base=base)) < sum(weights(alike))
    assert weights(few, base=base) == weights(few)
