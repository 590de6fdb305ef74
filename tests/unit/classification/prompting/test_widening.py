import torch

from fewmark_worker.classification.core.knowledge import KnowledgeBase, Mention
from fewmark_worker.classification.prompting.widening import candidates, refined


def test_candidates_are_one_link_from_a_label_or_met_in_the_batch():
    base = KnowledgeBase([("足球", "体育"), ("体育", "活动"), ("苹果", "水果"), ("王菲", "歌手")])
    found = candidates([["体育"], ["娱乐"]], base, [Mention("王菲", ("歌手",), "base")])
    assert set(found) == {"足球", "活动", "王菲", "歌手"}


def test_a_word_goes_to_the_label_that_it_rises_and_falls_with(lm):
    states = torch.randn(400, 6 * 32, generator=torch.Generator().manual_seed(0))
    words = [("体育运动新闻",), ("娱乐明星八卦",), ("房产楼盘价格",)]
    pool = ["体育运动新人", "娱乐明星八个", "比遮罩还要长的词"]
    widened = refined(lm, words, pool, states, 6)
    assert widened == [(*words[0], pool[0]), (*words[1], pool[1]), words[2]]
