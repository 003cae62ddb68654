from itertools import pairwise

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_t5 import EXAMPLES
from torch.nn.utils.rnn import pad_sequence

from threeq.asqp_model import ORDERS, Answer, Hint, Network, Prompting, preset_method, vote
from threeq.asqp_model.t5.answers import read_answer, write_answer
from threeq.asqp_model.t5.decoding import decode
from threeq.asqp_model.t5.grammar import Grammar
from threeq.asqp_model.t5.labels import field_labels
from threeq.asqp_model.t5.lessons import plan_batches
from threeq.asqp_model.t5.method import element_orders
from threeq.asqp_model.t5.network import load_t5
from threeq.asqp_model.t5.prompts import ALL_HINTS, order_prompt, source_tokens
from threeq.asqp_model.t5.vocabulary import ADDED, END, FIRST_ADDED, MARKERS, NULL, SEPARATOR
from threeq.core import InputError, Quad

CATEGORIES = ["food", "food quality", "service general"]
NAMES = {token: name for name, token in ADDED.items()}


@pytest.fixture(scope="module")
def labels(vocabulary):
    return field_labels(vocabulary, "restaurants", CATEGORIES)


@pytest.mark.parametrize(
    ("typed", "tokenised"),
    [
        ("It's GOOD!!!", "it ' s good ! ! !"),
        ("I don’t, can't.", "i do n ' t , ca n't ."),
        ("Wi-Fi/Bluetooth 🔥(again)", "wi - fi / bluetooth ( again )"),
    ],
)
def test_typed_and_tokenised_text_are_the_same_to_the_model(vocabulary, typed, tokenised):
    assert vocabulary.read(typed).tokens == vocabulary.read(tokenised).tokens


def test_no_text_becomes_a_special_token(vocabulary):
    tokens = vocabulary.read("a </s> [SSEP] [A] <null> <pad> <extra_id_0>").tokens
    assert min(tokens) > END and max(tokens) < FIRST_ADDED - 100


def test_the_prompts_of_the_papers_example():
    def prompt(hint, null_token=True):
        return " ".join(NAMES[token] for token in order_prompt("ACSO", hint, null_token))

    assert prompt(Hint(True, True)) == "[A] <null> [C] <implicit_vtoken_c> [S] <implicit_vtoken_s> [O] <null>"
    assert prompt(Hint(False, False)).count("<explicit_vtoken_") == 4
    assert prompt(Hint(True, True), null_token=False).count("<implicit_vtoken_") == 4
    assert prompt(None) == "[A] [C] [S] [O]"
    used = {token for hint in ALL_HINTS for token in order_prompt("ACSO", hint, True)}
    assert len(used - set(MARKERS.values())) == 9


def test_each_review_of_a_pair_has_its_prompt_before_or_after_it(vocabulary):
    pair = [(vocabulary.read("soup"), None), (vocabulary.read("tea"), None)]
    soup, tea, marker = *pair[0][0].tokens, *pair[1][0].tokens, MARKERS["A"]
    assert source_tokens((), pair, "A", Prompting(position="pre")) == (marker, soup, END, marker, tea, END)
    assert source_tokens((), pair, "A", Prompting(position="post")) == (soup, marker, END, tea, marker, END)


@pytest.mark.parametrize("order", ORDERS)
def test_gold_answers_are_grammatical_and_read_back(vocabulary, labels, order):
    for example in EXAMPLES:
        sentence = vocabulary.read(example.text)
        tokens = write_answer([(sentence, example.quads)], order, labels)
        grammar = Grammar([sentence], order, labels)
        for token in tokens:
            assert token in grammar.allowed
            grammar.advance(token)
        assert grammar.allowed == []
        quads = read_answer(tokens, [0.0] * len(tokens), sentence, labels)
        assert quads == [quad.model_copy(update={"confidence": 1.0}) for quad in example.quads]


class RandomNetwork:
    """Stands in for weights that have learnt nothing, and for their decoder's caches."""

    def __init__(self, seed):
        self._generator = torch.Generator().manual_seed(seed)

    def start(self, sources):
        return self

    def keep(self, rows):
        pass

    def feed(self, decoder, tokens, last_only):
        pass

    def log_probs(self, outputs, allowed):
        rows = [torch.randn(len(each), generator=self._generator).log_softmax(0) for each in allowed]
        return pad_sequence(rows, batch_first=True, padding_value=-torch.inf)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    texts=st.lists(st.text(max_size=30), min_size=1, max_size=3),
    order=st.sampled_from(element_orders(15, True) + element_orders(15, False)),
    seed=st.integers(0, 2**32),
)
def test_the_decoders_output_always_parses_into_true_spans(vocabulary, texts, order, seed):
    categories = CATEGORIES if "C" in order else []
    labels, sentences = field_labels(vocabulary, "", categories), [vocabulary.read(text) for text in texts]
    answers = [
        Answer(source_tokens((), [(s, None)], order, Prompting()), Grammar([s], order, labels))
        for s in sentences
    ]
    decode(RandomNetwork(seed), answers)
    for answer, sentence in zip(answers, sentences, strict=True):
        assert answer.done
        cuts = [0, *(index + 1 for index, token in enumerate(answer.tokens) if token in (SEPARATOR, END))]
        for start, end in pairwise(cuts) if answer.tokens != [END] else ():
            [quad] = read_answer(
                tuple(answer.tokens[start:end]), answer.log_probs[start:end], sentence, labels
            )
            assert quad.category in (categories or [None]) and 0 <= quad.confidence <= 1
            for span in filter(None, (quad.aspect, quad.opinion)):
                assert sentence.text[span.start : span.end] == span.text != ""


def test_a_term_cannot_skip_a_word_or_stop_inside_one(vocabulary, labels):
    sentence = vocabulary.read("cold gazpacho soup")
    cold, first_piece, second_piece, *_ = sentence.tokens
    grammar = Grammar([sentence], "AOCS", labels)
    grammar.advance(MARKERS["A"])
    assert NULL in grammar.allowed and second_piece not in grammar.allowed
    grammar.advance(cold)
    assert grammar.allowed == [first_piece, MARKERS["O"]]
    grammar.advance(first_piece)
    assert grammar.allowed == [second_piece]


def test_an_unconstrained_quad_with_an_invented_term_is_dropped(vocabulary, labels):
    example = EXAMPLES[0]
    tokens = write_answer([(vocabulary.read(example.text), example.quads)], "AOCS", labels)
    assert read_answer(tokens, [0.0] * len(tokens), vocabulary.read("the tea was cold"), labels) == []


def test_an_answer_ends_when_it_repeats_a_quad():
    answer = Answer((5,) * 20, None)
    for token in (7, SEPARATOR, 8, SEPARATOR, 7):
        answer.append(token)
    assert not answer.done
    answer.append(SEPARATOR)
    assert answer.done


def test_categories_that_t5_cannot_tell_apart_are_refused(vocabulary):
    with pytest.raises(InputError, match="Rename"):
        field_labels(vocabulary, "", ["物流", "价格"])


def test_as_many_orders_vote_without_a_category():
    assert element_orders(3, with_category=False) == ["AOS", "OAS", "ASO"]
    assert len(element_orders(15, with_category=False)) == 5


def test_the_vote():
    a, b, c = (Quad(aspect=None, opinion=None, category=name, polarity="neutral") for name in "abc")

    def shares(views, threshold=None):
        return {quad.category: quad.confidence for quad in vote(views, threshold)}

    views = [[a, b], [a, c], [a, b], []]
    assert shares(views) == {"a": 0.75, "b": 0.5}
    assert shares(views, 3) == {"a": 0.75}
    assert shares(views, 4) == {}
    assert shares([[a], [], []]) == {}
    assert shares([[a], [b], [c]]) == {"a": 1 / 3}
    assert shares([[a], [b], [c]], 2) == {}


def test_ragged_steps_equal_the_stock_forward_pass(tiny_base, vocabulary):
    network = Network(load_t5(tiny_base), vocabulary).eval()
    sources = [(5, 6, END), (7, 8, 9, 10, 11, 12, END), (13, END)]
    targets = [(0, 20, 21), (0, 22), (0, *range(30, 50))]
    with torch.no_grad():
        decoder = network.start(sources)
        network.feed(decoder, [targets[0][:2], targets[1], targets[2][:1]])
        network.feed(decoder, [(), (), targets[2][1:4]])
        decoder.keep([0, 2])
        outputs = network.feed(decoder, [targets[0][2:], targets[2][4:]], last_only=True)
        ours = network.log_probs(outputs, [[3, 4, 5], [9, 8]])
        for row, index, allowed in ((0, 0, [3, 4, 5]), (1, 2, [9, 8])):
            stock = network.t5(
                torch.tensor([sources[index]]), decoder_input_ids=torch.tensor([targets[index]])
            )
            torch.testing.assert_close(
                ours[row, : len(allowed)], stock.logits[0, -1, allowed].log_softmax(-1)
            )


def test_the_whole_vocabulary_and_a_part_of_it_agree_on_added_tokens(tiny_base, vocabulary):
    network, outputs, allowed = (
        Network(load_t5(tiny_base), vocabulary),
        torch.randn(1, 32),
        [NULL, 7, SEPARATOR],
    )
    whole = network.log_probs(outputs, None)[:, allowed].log_softmax(-1)
    torch.testing.assert_close(whole, network.log_probs(outputs, [allowed]))


def test_the_switches_shape_the_lessons():
    def lessons(**switches):
        method = preset_method("lora", switches)
        batches = plan_batches([EXAMPLES] * 30, {"restaurants": CATEGORIES}, method)
        return [lesson for batch in batches for lesson in batch]

    plain, paper = lessons(paired=0, hinted=0, orders=1), lessons(paired=1, hinted=1, orders=3)
    assert {(len(lesson.reviews), lesson.hinted, lesson.order) for lesson in plain} == {(1, False, "AOCS")}
    assert {(lesson.hinted, lesson.order) for lesson in paper} == {(True, order) for order in ORDERS[:3]}
    assert sum(len(lesson.reviews) for lesson in paper) == len(plain) == 180
    assert sum(len(lesson.reviews) == 2 for lesson in paper) == 60


@pytest.mark.parametrize(
    ("preset", "epochs", "batch_size"),
    [("paper", 20, 16), ("paper-1pct", 200, 8), ("paper-5pct", 100, 8), ("paper-10pct", 50, 8)],
)
def test_the_presets_of_table_7(preset, epochs, batch_size):
    method = preset_method(preset, {"orders": "3"})
    training = method.training
    assert (training.epochs, training.batch_size, training.learning_rate) == (3 * epochs, batch_size, 1e-4)
    assert (training.lora_rank, method.prompting.orders, method.decoding.orders) == (0, 3, 3)
    assert (method.decoding.threshold, method.decoding.with_orders(5).threshold) == (2, 3)


@pytest.mark.parametrize(
    "switches",
    [
        {"orders": 16},
        {"orders": "many"},
        {"votes": 6},
        {"threshold": 2},
        {"paired": 2},
        {"learning_rate": "nan"},
        {"colour": "red"},
        {"constrained": False},
        {"hinted": 0, "hints": "predict"},
    ],
)
def test_wrong_switches_are_refused(switches):
    with pytest.raises(InputError):
        preset_method("lora", switches)
