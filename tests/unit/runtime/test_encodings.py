import numpy as np

from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoder
from fewmark_worker.runtime.encodings import Encodings
from fewmark_worker.runtime.models import Models


def test_only_new_texts_are_encoded_and_the_least_recently_used_go():
    asked = []

    def encode(texts):
        asked.append("".join(texts))
        return np.array([[ord(text)] * 150 for text in texts], np.float32), np.zeros(
            len(texts), bool
        )

    kept = Encodings(budget=3000)
    for encoder, texts in (
        ("1", "aba"),
        ("1", "c"),
        ("1", "ab"),
        ("1", "d"),
        ("1", "abc"),
        ("2", "a"),
    ):
        vectors, _ = kept.get(encoder, list(texts), encode)
        assert vectors[:, 0].tolist() == [ord(text) for text in texts]
    assert asked == ["ab", "c", "d", "c", "a"]


def test_kept_vectors_are_the_encoders_own(models):
    texts = ["The axis is tilted.", "word " * 1000, "The axis is tilted."]
    keeping = Encoder.warm(Models(encodings=2**20), DEFAULT_ENCODERS["en"])
    keeping.encode(texts[1:]).vectors[:] = 0
    kept, fresh = keeping.encode(texts), Encoder.warm(models, DEFAULT_ENCODERS["en"]).encode(texts)
    assert np.allclose(kept.vectors, fresh.vectors, atol=1e-2)
    assert kept.cut.tolist() == [False, True, False]
