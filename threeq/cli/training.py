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
    """Training goes on from a trained model, by default the shipped one, which takes far fewer labels."""
    from threeq.chains import SHIPPED_MODEL
    from threeq.core import EncoderRecipe, InputError, is_trained_model, read_manifest

    if base and not is_trained_model(Path(base)):
        return EncoderRecipe(base=base, **settings)
    start = Path(base or SHIPPED_MODEL)
    if read_manifest(start)["kind"] != "encoder":
        raise InputError(f"--base {base} is no encoder, so this training cannot go on from it.")
    return EncoderRecipe(start=start, **settings)
