"""What the `train` commands share."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threeq.core import DataSource, Provenance

if TYPE_CHECKING:
    from threeq.core import EncoderRecipe


def provenance(file: Path, rows: int) -> Provenance:
    """For the model card: the command that is running, and the file that it trains on."""
    return Provenance(shlex.join(["threeq", *sys.argv[1:]]), [DataSource(file.name, rows)])


def encoder_recipe(base: str | None, **settings: Any) -> "EncoderRecipe":
    """With no base, training goes on from the shipped model, which takes far fewer labels."""
    from threeq.chains import SHIPPED_MODEL
    from threeq.core import EncoderRecipe

    return EncoderRecipe(base=base, **settings) if base else EncoderRecipe(start=SHIPPED_MODEL, **settings)
