"""`threeq chat`: the REPL."""

from ..settings import Settings
from .options import with_settings


@with_settings()
def chat(settings: Settings) -> None:
    """Type texts and watch them being read. /help lists the commands."""
    from ..repl.loop import run

    run(settings)
