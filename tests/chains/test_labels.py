import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threeq.chains import read_label
from threeq.core import POLARITIES

ANSWERS = {
    "positive": [
        "Positive",
        "**Positive.** The negative words are ironic.",
        '{"sentiment": "positive"}',
        '"The sentiment is positive."',
        "Sentiment polarity:\n\nPositive\n\nThere is nothing negative here.",
        "It isn't negative but positive.",
        "There is no doubt that the sentiment is positive.",
        "The sentiment is not only positive but enthusiastic.",
        "Out of positive, negative and neutral, I would say positive.",
        "The speaker feels positively about it.",
        "The sentence conveys a positive sentiment.",
        "Positive 😊",
        "积极",
        "这句话的情感极性是正面的，没有负面情绪。",
        "说话人并不消极，而是表达了积极的情感。",
        "该句情感非常积极。",
        "說話人的態度是正面的。",
        "The sentiment towards the laptop that never crashes is positive.",
        "The sentiment is positive. Overall, there is little that is negative.",
        "analysisMaybe negative. No.assistantfinalThe sentiment is positive.",
        "作者对无线耳机的态度是积极的。",
    ],
    "negative": [
        "Although the tone is neutral, the overall sentiment is negative.",
        "It seems positive at first. However, it is sarcastic, so the sentiment is negative.",
        "The sentence sounds positive, but it is actually negative.",
        "The word 'great' is positive, but the sentiment is negative.",
        'The sentiment of "my test is positive" is negative.',
        "The sentiment is negative rather than neutral.",
        "The sentiment is slightly negative, though it could also be neutral.",
        "Is it positive? No. It is negative.",
        "The sentiment is negative. If the soup were hot, it would be positive.",
        "The tone is positive. The speaker is being ironic. Final answer: negative",
        "The sentence has a negative polarity.",
        "The sentiment is mixed. Overall, it leans negative.",
        "It is positive?</think>negative",
        "The sentiment is neutral to slightly negative.",
        "虽然表面上是积极的，但实际上情感是消极的。",
        "情感极性：**负面**",
        "这句话的情感不是中性的，而是负面的。",
        "情感极性是negative。",
        '{"sentiment_polarity": "negative"}',
        "[THINK]Maybe it is positive.[/THINK]The sentiment is negative.",
        "The sentiment is negative. The food was good, so that part is positive.",
        "The sentiment is negative. The tone is neutral and factual.",
        "The literal sentiment is positive. However, given the sarcasm, the true sentiment is negative.",
        "The sentence is neutral in wording. However, it implies a negative sentiment.",
        "One might think the sentiment is positive. It is in fact negative.",
        "1. **Positive**: the screen.\n2. **Negative**: the battery.\n\nThe sentiment polarity is negative.",
        "If I had to pick one, the sentiment is negative.",
        "前半句是正面的，后半句是负面的。综合来看，情感极性为负面。",
        "这句话的语气是中性的。但它隐含着负面情绪。",
        "| Aspect | Polarity |\n|---|---|\n| Food | Positive |\n| **Overall** | **Negative** |",
        "The options are:\n- Positive\n- Negative\n- Neutral\n\nI would choose **Negative**.",
        "选项：\nA. 正面\nB. 负面\nC. 中性\n\n答案：B. 负面",
        '{"aspects": [{"name": "food", "sentiment": "positive"}], "overall_sentiment": "negative"}',
        "$\\boxed{\\text{negative}}$",
        "**Explicit sentiment:** neutral\n**Implicit sentiment:** negative",
        "The sentiment is mixed, leaning negative.",
        "The polarity is negative: no kind word is used.",
        "The sentiment is without question negative.",
        "这句话看似积极，实则消极。",
        "我认为是负面的。",
    ],
    "neutral": [
        "<think>positive?</think> It is neutral.",
        "Not negative; I'd call it neutral.",
        "It is neither positive nor negative.",
        "There are no positive or negative words, so the polarity is neutral.",
        "The sentence is a neutral statement and does not show positive, negative, or any other sentiment.",
        "The sentence is neutral in sentiment.",
        "The polarity cannot be determined and can be considered neutral.",
        "The sentence is neither positive nor negative because it only reports a date.",
        "这句话既不积极也不消极。",
        "这句话没有明显的情感倾向所以是中性的。",
        "情感倾向为中性，不带有正面或负面的色彩。",
        "The sentence is neutral and does not convey any positive or negative sentiments.",
        "该句不带明显的褒贬色彩，属于中性。",
    ],
    None: [
        "",
        "I cannot tell.",
        "It is not positive.",
        "The sentiment is not negative.",
        "It is non-negative.",
        "It could be positive or negative.",
        "The sentiment could be positive, negative, or neutral, depending on the context.",
        "The sentiment is either positive or neutral.",
        "The sentiment is mixed: a positive opinion of the food and a negative opinion of the wait.",
        "The word 'great' is positive, but the speaker is mocking.",
        "It is hard to say whether the sentiment is positive.",
        "The battery's negative terminal broke.",
        "<think>The sentiment is positive",
        "The sentiment towards the food is positive, while the sentiment towards the service is negative.",
        "- Positive: the screen is clear.\n- Negative: the battery dies.",
        "The sentiment is anything but positive.",
        "I doubt the sentiment is positive.",
        "对屏幕的情感是正面的，对电池的情感是负面的。",
        "這句話沒有正面情感。",
        "很难说这句话是积极的。",
        "这句话并不积极。",
        "无法判断是正面还是负面。",
        "I don't think that the polarity which the writer expresses towards the inn or its cook is positive.",
        "我不认为这句话所表达的整体情感倾向是积极的。",
        "The sentiment towards the hotel doesn't seem like it is positive.",
        "对这句话我无法确定它的情感是正面的。",
        "Some people may have a positive sentiment towards dentists.",
        "It has a positive sentiment if the show was good, or a negative sentiment if it was not.",
        "| Positive | Neutral | Negative |\n|---|---|---|\n| 0.1 | 0.2 | 0.7 |",
        "这句话既有正面也有负面的情感。",
    ],
}


@pytest.mark.parametrize(
    ("answer", "label"), [(a, label) for label, listed in ANSWERS.items() for a in listed]
)
def test_reads(answer, label):
    assert read_label(answer) == label


PIECES = [piece for listed in ANSWERS.values() for answer in listed for piece in re.split(r"\b", answer)]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_answer_gives_a_label_or_none_and_thinking_never_counts(answer):
    assert read_label(answer) in (*POLARITIES, None)
    assert read_label(f"<think>{answer}</think>Neutral.") == "neutral"


needs_data = pytest.mark.skipif("THREEQ_DATA_DIR" not in os.environ, reason="needs the public data")


def agreement(pairs):
    """The shares of answers read as their label, and as another label."""
    read = [(read_label(answer), label) for answer, label in pairs]
    same = sum(ours == theirs for ours, theirs in read)
    unread = sum(ours is None for ours, _ in read)
    print(f"{len(read)} answers: {same} agree, {unread} unread, {len(read) - same - unread} differ")
    return same / len(read), 1 - (same + unread) / len(read)


@needs_data
def test_agrees_with_the_3q_training_answers():
    from threeq.benchmarks import three_q_rows

    rows = three_q_rows("ours", "train") + three_q_rows("ours", "dev")
    assert agreement((row["how_res"], row["label"]) for row in rows)[0] >= 0.99


@needs_data
def test_agrees_with_thors_transcripts():
    from threeq.benchmarks.datasets.download import data_file

    files = [data_file(f"thor-transcripts/{name}.txt") for name in ("laptops", "restaurants")]
    last_answer = r"Based on these contexts, summarize[^\n]*\n(.*?)\ngold: \w+\tpredicted: (\w+)"
    pairs = [pair for file in files for pair in re.findall(last_answer, file.read_text("utf-8"), re.DOTALL)]
    same, other = agreement(pairs)
    assert len(pairs) == 1758 and same >= 0.979 and other <= 0.01
