"""The 3Q framework (Cheng et al. 2024, section 3.3).

Each question and its answer join the text's conversation memory, and reach the next step as chat turns.
"""

from .steps import Step

# {given} is: Given the sentence "X", the field of it is f.
what = Step("what", "{given} What is the most crucial entity described in it?")
why = Step("why", "Why is this entity mentioned in this sentence?")
how = Step(
    "how", "Based on the above reasons, how would you describe the sentiment polarity towards the sentence?"
)

three_q = what | why | how

# The ablation: each question sees the sentence, and none of the earlier pairs.
three_q_without_memory = (
    what | Step("why", "{given} " + why.prompt, alone=True) | Step("how", "{given} " + how.prompt, alone=True)
)
