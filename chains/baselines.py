"""The methods that the 3Q paper compares with. None has a memory: each prompt stands alone."""

from .steps import Step

# Cheng et al. 2024, section 3.1.
direct = Step("how", 'Given the sentence "{text}", what is the sentiment polarity towards it?')
# What stands for an answer where there is a label and no reasoning.
VERDICT = "The sentiment polarity towards the sentence is {polarity}."

# Kojima et al. 2022, ending as in section 4.3 of the 3Q paper.
_THINK = "Q: " + direct.prompt + "\nA: Let's think step by step."
zero_cot = Step("why", _THINK) | Step(
    "how", _THINK + " {why}\nThe sentiment polarity toward the sentence is", alone=True
)

# Fei et al. 2023: each hop's prompt repeats the answers before it.
_GIVEN = 'Given the sentence "{text}", '
_aspect = Step("what", _GIVEN + "which specific aspect of {target} is possibly mentioned?")
_opinion = Step(
    "why",
    _GIVEN + "{what} Based on the common sense, "
    "what is the implicit opinion towards the mentioned aspect of {target}, and why?",
    alone=True,
)
_polarity = Step(
    "how",
    _GIVEN + "{what} {why} Based on such opinion, what is the sentiment polarity towards {target}?",
    alone=True,
)
thor = _aspect | _opinion | _polarity
