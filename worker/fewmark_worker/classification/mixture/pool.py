"""Read the pool's texts: what fits with one label a text and with several both start from."""

from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from fewmark_shared.language import language_of
from fewmark_shared.options import Pretrained
from fewmark_worker.classification.core import languages
from fewmark_worker.classification.core.neighbours import NeighbourIndex, fingerprints
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.features import views
from fewmark_worker.classification.mixture.features.bag_of_words import Segmented, TfIdf
from fewmark_worker.classification.mixture.features.names import NameScaler
from fewmark_worker.classification.mixture.features.resumable import encode_resumably
from fewmark_worker.classification.mixture.features.space import JointSpace
from fewmark_worker.classification.mixture.rows import PoolRows
from fewmark_worker.classification.mixture.state import PoolState
from fewmark_worker.method import Context


class PoolFeatures:
    """The vectors and words of the pool's texts. `languages` tells them apart in a mixed batch."""

    def __init__(self, rows: PoolRows, earlier: PoolState | None, context: Context) -> None:
        models, options, self._rows = context.models, context.options, rows
        texts, self.anchors = [t.text for t in rows.texts], rows.among(slice(len(rows.labels)))
        written = texts[len(rows.labels) :] or texts
        self._language = language = language_of(written)
        names = [label.name for label in rows.labels]
        mixed = languages.needs_multilingual(written, names, language)
        is_named = options.encoder or options.lm or options.template
        if earlier and not is_named and not mixed:
            self.views = earlier.views
        elif mixed and not is_named:
            self.views = (views.multilingual(models, language_of(names)),)
        else:
            self.views = views.choose(models, options, language, rows.labels, written, rows.lean)
        self.label_vectors = [view.label_vectors(models, rows.labels) for view in self.views]
        in_words = [languages.emoji_in_words(text, language) for text in texts]
        self.encodings = encode_resumably(self.views, self.label_vectors, in_words, context)
        self.languages = languages.numbered(texts) if mixed else np.zeros(len(texts), int)

        self.segmented = [*map(Segmented.of, texts)]
        self.tf_idf = TfIdf.of(self.segmented)
        self.bags, blocks = self.tf_idf.bags(self.segmented), self.encodings.blocks
        weights = [weight for view in self.views for weight in view.weights]
        words_weight = constants.WORDS_WEIGHT["mixed" if mixed else language]
        self.space = JointSpace.of(blocks, weights, self.bags, words_weight)
        self.places = self.space.place(blocks, self.bags)
        self.index = NeighbourIndex(normalize(self.places), fingerprints(rows.texts))
        self.names = NameScaler.of(self.encodings.fits, ~self.anchors, rows.labels)

    @property
    def pretrained(self) -> list[Pretrained]:
        return list(dict.fromkeys(view.pretrained for view in self.views))

    def stored(self, names: NameScaler) -> dict[str, Any]:
        """The fields of a `PoolState`, with the `names` as far as they are trusted."""
        return {
            "labels": tuple(label.name for label in self._rows.labels),
            "examples": tuple(self._rows.examples),
            "views": self.views,
            "label_vectors": self.label_vectors,
            "names": names,
            "tf_idf": self.tf_idf,
            "space": self.space,
            "index": self.index,
            "catch_all": self._rows.catch_all,
            "emoji_in": self._language,
        }
