"""A BERT-style encoder as an ONNX graph, in float32 or with 8-bit matrix products.

The graph is written from the weights, not traced, so making it takes seconds and no torch.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto, helper, numpy_helper

from .weights import Floats

_FUSED = {"MatMulIntegerToFloat", "MultiHeadAttention"}
# GELU is never below -0.17, so its outputs get nearly all of the 256 levels above zero.
_GELU_FLOOR, _GELU_ZERO = 0.17, 12


def serialized(graph: GraphProto) -> bytes:
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())


class EncoderGraph:
    """Takes word embeddings and lengths; gives the middle and the last layer's states.

    Without `samples` it is exact, and also gives the input of each matrix product. With those
    inputs as `samples`, it multiplies in 8 bits. Each token gets a scale of its own, so that a
    text's result does not depend on the other texts in its batch.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        weight: Callable[[str], Floats],
        samples: Mapping[str, Floats] | None = None,
        weight_bits: int = 8,
    ) -> None:
        self._config, self._weight, self._samples = config, weight, samples
        self._largest_level = 2 ** (weight_bits - 1) - 1
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self.sampled: dict[str, str] = {}
        self._shape = self._op("Shape", "words")
        layers = [self._embeddings()]
        for index in range(config["num_hidden_layers"]):
            layers.append(self._layer(f"encoder.layer.{index}", layers[-1]))
        self._outputs = [self._by_text(layers[index]) for index in (len(layers) // 2, -1)]

    def serialized(self) -> bytes:
        declare = helper.make_tensor_value_info
        inputs = [
            declare("words", TensorProto.FLOAT, ["texts", "tokens", self._config["hidden_size"]]),
            declare("positions", TensorProto.INT64, ["tokens"]),
            declare("lengths", TensorProto.INT32, ["texts"]),
        ]
        outputs = [
            declare(name, TensorProto.FLOAT, None) for name in (*self._outputs, *self.sampled.values())
        ]
        return serialized(helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants))

    def _embeddings(self) -> str:
        # RoBERTa counts positions from just after its padding id.
        first = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        table = self._weight("embeddings.position_embeddings.weight")[first:]
        table = table + self._weight("embeddings.token_type_embeddings.weight")[0]
        summed = self._op("Add", "words", self._op("Gather", table, "positions"))
        return self._norm("embeddings", self._by_token(summed))

    def _layer(self, name: str, states: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        (query, key, value), (query_bias, _, value_bias) = self._linear(states, parts)
        # The keys' bias cancels in the softmax, and the values' passes through the averaging unchanged.
        inputs = map(self._by_text, (self._op("Add", query, query_bias), key, value))
        heads = self._config["num_attention_heads"]
        attended = self._op("MultiHeadAttention", *inputs, "", "lengths", num_heads=heads)
        passed_on = self._weight(f"{name}.attention.output.dense.weight") @ value_bias
        (product,), (bias,) = self._linear(self._by_token(attended), [f"{name}.attention.output.dense"])
        states = self._norm(f"{name}.attention.output", self._sum(product, bias + passed_on, states))

        (widened,), (bias,) = self._linear(states, [f"{name}.intermediate.dense"])
        activated = self._op("Gelu", self._op("Add", widened, bias))
        (product,), (bias,) = self._linear(activated, [f"{name}.output.dense"], after_gelu=True)
        return self._norm(f"{name}.output", self._sum(product, bias, states))

    def _sum(self, product: str, bias: Floats, skipped: str) -> str:
        return self._op("Add", self._op("Add", product, bias), skipped)

    def _norm(self, name: str, inputs: str) -> str:
        weights = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._op("LayerNormalization", inputs, *weights, epsilon=self._config["layer_norm_eps"])

    def _by_token(self, states: str) -> str:
        return self._op("Flatten", states, axis=2)

    def _by_text(self, states: str) -> str:
        return self._op("Reshape", states, self._shape)

    def _linear(
        self, inputs: str, names: list[str], after_gelu: bool = False
    ) -> tuple[list[str], list[Floats]]:
        """The product of `inputs` with each named layer, and the biases that are still to be added."""
        matrices = [self._weight(f"{name}.weight").T for name in names]
        biases = [self._weight(f"{name}.bias") for name in names]
        if self._samples is None:
            self.sampled[names[0]] = inputs
            return [self._op("MatMul", inputs, matrix) for matrix in matrices], biases
        last_axis = np.array([-1])
        if after_gelu:
            zero, step = _GELU_ZERO, 1 / (255 - _GELU_ZERO)
            least = np.float32(_GELU_FLOOR / step / zero)
            largest = self._op("Max", self._op("ReduceMax", inputs, last_axis), least)
        else:
            # A few channels are many times larger than the rest and would take up all the levels.
            # So each channel is centred and evened out, and the weights make up for it.
            sample = self._samples[names[0]]
            centre = np.median(sample, axis=0)
            spread = np.sqrt(abs(sample - centre).max(0) + 1e-3)
            inputs = self._op("Mul", self._op("Sub", inputs, centre), 1 / spread)
            biases = [bias + centre @ matrix for bias, matrix in zip(biases, matrices, strict=True)]
            matrices = [matrix * spread[:, None] for matrix in matrices]
            zero, step = 128, 1 / 127
            largest = self._op("ReduceMax", self._op("Abs", inputs), last_axis)
        steps = self._op("Mul", largest, np.float32(step))
        flat_steps = self._op("Squeeze", steps, last_axis)
        zeros = self._op("Expand", np.uint8(zero), self._op("Shape", flat_steps))
        levels = self._op("QuantizeLinear", inputs, flat_steps, zeros, axis=0)
        products = []
        for matrix in matrices:
            scales = abs(matrix).max(0) / self._largest_level + 1e-12
            rounded = np.rint(matrix / scales).astype(np.int8)
            products.append(self._op("MatMulIntegerToFloat", levels, rounded, steps, scales, np.uint8(zero)))
        return products, biases

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and return its output's name. An input that is no name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self._nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
