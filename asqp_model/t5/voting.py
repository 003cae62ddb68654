"""The paper's equation 4: keep the quads that at least k of the m orders wrote."""

from collections import Counter
from collections.abc import Sequence

from threeq.core import Quad

from .answers import place_in_text


def vote(views: Sequence[Sequence[Quad]], threshold: int | None = None) -> list[Quad]:
    """One view is one order's quads. `confidence` becomes the share of the votes, if there are several.

    With a `threshold` this is the paper's vote exactly. Without one a quad needs half of the votes,
    and a text in which most orders find an opinion keeps its most voted quad.
    """
    if len(views) == 1 and threshold in (None, 1):
        return sorted(views[0], key=place_in_text)
    votes = Counter(quad.model_copy(update={"confidence": None}) for view in views for quad in view)
    needed = threshold or len(views) / 2
    kept = [quad for quad, count in votes.items() if count >= needed]
    # No quads would say "no opinion", but these orders only differ on how to put it.
    if not kept and threshold is None and sum(map(bool, views)) > needed:
        kept = [votes.most_common(1)[0][0]]
    return [
        quad.model_copy(update={"confidence": votes[quad] / len(views)})
        for quad in sorted(kept, key=place_in_text)
    ]
