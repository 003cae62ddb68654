"""A field's categories and the polarities, as the tokens that stand for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from threeq.core import POLARITIES, InputError, Polarity

from ..categories import readable_category
from .vocabulary import NULL, Tokens, Vocabulary

GENERAL = ""  # the field of texts that name none
# For each field its categories, with None among them if a quad may have none.
Fields = Mapping[str, Sequence[str | None]]


@dataclass(frozen=True)
class Labels:
    prefix: Tokens
    categories: dict[str | None, Tokens]
    polarities: dict[Polarity, Tokens]


def field_labels(vocabulary: Vocabulary, field: str, categories: Sequence[str | None]) -> Labels:
    names: dict[Tokens, str | None] = {}
    for name in categories:
        tokens = vocabulary.read(readable_category(name)).tokens if name else (NULL,)
        if not tokens or names.setdefault(tokens, name) != name:
            raise InputError(f"T5 cannot tell the category {name!r} from {names.get(tokens)!r}. Rename one.")
    return Labels(
        vocabulary.read(f"{field}:").tokens if field else (),
        {name: tokens for tokens, name in names.items()},
        {polarity: vocabulary.read(polarity).tokens for polarity in POLARITIES},
    )
