"""What the `train` commands share."""

import shlex
import sys
from pathlib import Path

from threeq.core import DataSource, Provenance


def provenance(file: Path, rows: int) -> Provenance:
    """For the model card: the command that is running, and the file that it trains on."""
    return Provenance(shlex.join(["threeq", *sys.argv[1:]]), [DataSource(file.name, rows)])
