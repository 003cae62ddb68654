"""How fast this CPU multiplies 8-bit matrices when it does nothing else: the encoder's ceiling."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from .onnx_graph import serialized
from .onnx_runtime import open_session, usable_cores

_ROWS, _INNER, _COLUMNS, _REPEATS = 512, 768, 3072, 200


def product_rate() -> float:
    """Operations a second on all usable cores, counting a multiplication and an addition as two."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", TensorProto.UINT8, [_ROWS, _INNER])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, None)],
        [numpy_helper.from_array(np.ones((_INNER, _COLUMNS), np.int8), "right")],
    )
    session, inputs = open_session(serialized(graph)), {"left": np.ones((_ROWS, _INNER), np.uint8)}
    products = _REPEATS * usable_cores()
    with ThreadPoolExecutor(usable_cores()) as pool:
        started = time.perf_counter()
        sum(pool.map(lambda _: len(session.run(None, inputs)), range(products)))
        return 2 * _ROWS * _INNER * _COLUMNS * products / (time.perf_counter() - started)
