from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_shared.errors import ModelError
from fewmark_shared.options import Options
from fewmark_shared.records import Text
from fewmark_worker.classification.core.knowledge import KnowledgeBase, Mention
from fewmark_worker.method import Context

BASE = KnowledgeBase(
    [
        ("李娜", "歌手"),
        ("李娜", "运动员"),
        ("中国", "国家"),
        ("武汉", "城市"),
        ("art", "activity"),
        ("it", "technology"),
        ("York", "city"),
        ("New York", "state"),
        ("PUBG", "game"),
    ]
)


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("李娜回到武汉", ["李娜", "武汉"]),
        ("中国队获胜，中国欢庆", ["中国"]),
        ("发展中国家的未来", []),
        ("the party started", []),
        ("is it art?", ["art"]),
        ("new  york, new york", ["new  york"]),
        ("玩ｐｕｂｇ上瘾", ["ｐｕｂｇ"]),
    ],
)
def test_entities_match_whole_words_and_the_longest_wins(text, entities):
    assert [mention.entity for mention in BASE.mentions(Text(text))] == entities


def test_a_rows_own_columns_come_before_the_base():
    assert BASE.mentions(Text("李娜回到武汉", "武汉", "家乡")) == [
        Mention("武汉", ("家乡",), "column", ((4, 6),))
    ]
    assert BASE.mentions(Text("她回到武汉", "李娜")) == [
        Mention("李娜", ("歌手", "运动员"), "base")
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [("新作《猎刃》曝光", "猎刃"), ("Shares in General Motors fell", "General Motors")],
)
def test_with_no_knowledge_a_name_is_left_for_the_model_to_probe(text, name):
    (mention,) = KnowledgeBase().mentions(Text(text), guess=True)
    assert (mention.entity, mention.concepts, mention.source) == (name, (), "model")


@given(st.lists(st.sampled_from(["李娜", "New", " York", " art", "《"]) | st.text(max_size=3)))
def test_spans_point_at_their_entities_and_never_overlap(parts):
    text = "".join(parts)
    mentions = BASE.mentions(Text(text), guess=True)
    spans = [span for mention in mentions for span in mention.spans]
    assert [text[start:end] for start, end in spans] == [mention.entity for mention in mentions]
    assert all(left[1] <= right[0] for left, right in pairwise(spans))


def test_a_base_is_read_once_and_a_version_cannot_do_without_it(models):
    reads = []

    def stream():
        reads.append(1)
        return iter([("武汉", "城市")])

    for _ in range(2):
        assert len(KnowledgeBase.warm(Context(Options(), models, knowledge=stream), "once")) == 1
    assert reads == [1]
    with pytest.raises(ModelError, match="needs the knowledge base"):
        KnowledgeBase.warm(Context(Options(), models), "missing")
