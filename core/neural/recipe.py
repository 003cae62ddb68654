"""How an encoder is fine-tuned, whichever heads it learns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .model_files import read_manifest, read_training_hashes, write_manifest
from .network import EncoderNetwork


@dataclass(frozen=True)
class EncoderRecipe:
    """`start` names a trained folder to go on from; its base and rank then replace these."""

    base: str = "FacebookAI/xlm-roberta-base"
    rank: int | None = 32
    start: Path | None = None
    epochs: int = 3
    batch_size: int = 32
    learning_rate: float = 5e-4
    dropout: bool = False
    seed: int = 0

    def network(self, heads: Callable[[int], Mapping[str, tuple[int, ...]]]) -> EncoderNetwork:
        """A network to train; `heads` gives the shapes of its heads from the encoder's size."""
        shape = read_manifest(self.start) if self.start else vars(self)
        network = EncoderNetwork(shape["base"], shape["rank"], self.dropout, self.seed)
        network.add_heads(heads(network.size))
        if self.start:
            network.move_towards(self.start)
        return network

    def describe(self) -> str:
        start = "a trained threeq model, whose data's terms carry over" if self.start else "the base"
        return (
            f"Started from {start}; {self.epochs} epochs in batches of {self.batch_size}, "
            f"learning rate {self.learning_rate:g}, seed {self.seed}."
        )

    def write_manifest(
        self, folder: Path, network: EncoderNetwork, heads: Mapping[str, object], texts: Iterable[str]
    ) -> None:
        settings = {"base": network.base, "rank": network.rank, "heads": heads}
        write_manifest(
            folder, "encoder", settings, texts, read_training_hashes(self.start) if self.start else ()
        )
