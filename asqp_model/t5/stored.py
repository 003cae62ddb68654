"""A trained model's folder."""

from dataclasses import dataclass
from pathlib import Path

from threeq.core import InputError, loading, model_folder, read_manifest

from .labels import Fields
from .method import Decoding, Method, Prompting, Training
from .model import QuadModel
from .network import Network, load_t5
from .packing import pack_linear_layers
from .vocabulary import Vocabulary
from .weights import load_weights

SHIPPED_T5 = Path(__file__).with_name("shipped")


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    method: Method
    fields: Fields

    @classmethod
    def read(cls, folder: Path) -> "StoredModel":
        manifest = read_manifest(folder)
        with loading(folder):
            if manifest["kind"] != "t5":
                raise InputError(f"{folder} holds a {manifest['kind']} model, not a T5 quad extractor.")
            method = Method(
                Prompting(**manifest["prompting"]),
                Training(**manifest["training"]),
                Decoding(**manifest["decoding"]),
            )
            return cls(folder, method, manifest["fields"])

    def load(self) -> QuadModel:
        vocabulary = Vocabulary(model_folder(self.method.training.base))
        network = self.network(vocabulary)
        pack_linear_layers(network)
        return QuadModel(network, vocabulary, self.fields, self.method.prompting)

    def network(self, vocabulary: Vocabulary) -> Network:
        """With transformers' own layers, which its `generate` can run too."""
        network = Network(load_t5(model_folder(self.method.training.base)), vocabulary)
        load_weights(network, self.folder)
        return network
