import pytest

from threeq.asqp_model import QuadScore, quad_f1, quad_score, scores_by_element, scores_by_type
from threeq.core import Quad, Span


def quad(aspect, opinion, category="food quality", polarity="positive", at=0):
    aspect, opinion = (term and Span(text=term, start=at, end=at + len(term)) for term in (aspect, opinion))
    return Quad(aspect=aspect, opinion=opinion, category=category, polarity=polarity)


GOLD = [[quad("soup", "hot"), quad(None, None)], [quad("tea", None)], []]
PREDICTED = [[quad("soup", "hot")], [quad("tea", "weak"), quad("tea", None)], [quad(None, "ok")]]


def test_a_worked_example():
    score = quad_score(PREDICTED, GOLD)
    assert score == QuadScore(right=2, predicted=4, gold=3)
    assert (score.precision, score.recall, score.f1) == pytest.approx((50, 200 / 3, 400 / 7))


def test_words_count_and_offsets_case_and_repeats_do_not():
    predicted = [quad("Soup", "hot", "FOOD#QUALITY", at=9), quad("soup", "hot")]
    assert quad_score([predicted], [[quad("soup", "hot")]]) == QuadScore(1, 1, 1)


@pytest.mark.parametrize(
    "wrong",
    [
        quad("the soup", "hot"),
        quad("soup", None),
        quad("soup", "hot", None),
        quad("soup", "hot", polarity="neutral"),
    ],
)
def test_one_wrong_element_makes_the_quad_wrong(wrong):
    assert quad_f1([[wrong]], [[quad("soup", "hot")]]) == 0


def test_a_type_is_scored_on_the_whole_of_the_texts_that_hold_it():
    assert scores_by_type(PREDICTED, GOLD) == {
        "EA&EO": QuadScore(1, 1, 2),
        "IA&EO": QuadScore(0, 0, 0),
        "EA&IO": QuadScore(1, 2, 1),
        "IA&IO": QuadScore(1, 1, 2),
    }


def test_an_implicit_term_earns_nothing_as_an_element():
    scores = scores_by_element(PREDICTED, GOLD)
    assert (scores["aspect"], scores["opinion"]) == (QuadScore(2, 2, 2), QuadScore(1, 3, 1))
