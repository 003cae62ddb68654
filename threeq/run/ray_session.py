"""Joining a Ray cluster, or starting one that talks to nothing but this machine."""

import importlib.util
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from threeq.core import InputError, ThreeqError


def check_ray(address: str) -> None:
    if importlib.util.find_spec("ray") is None:
        raise InputError('--ray needs Ray. In your clone of threeq, run: pip install ".[ray]"')
    if address.startswith("ray://"):
        raise InputError("Ray Data does not run over ray://; run on a node of the cluster, with --ray auto")


@contextmanager
def ray_session(address: str) -> Iterator[None]:
    """`address` is "local", "auto" or a head node's HOST:PORT. Ray reads the variables when imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # or Ray Data's own set-up logs an error
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on Linux too, this binds it to loopback
    import ray
    import ray.data

    # Even with usage statistics and the dashboard off, a new head node's API server asks the cloud
    # metadata addresses where it runs. Nothing here needs that server, and Ray has no switch for it.
    with patch("ray._private.node.Node.start_api_server"):
        try:
            own = {"include_dashboard": False} if address == "local" else {}
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **own)
        except (ConnectionError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise ThreeqError(f"cannot join Ray at {address}: {cause} (--ray local starts its own)") from None
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    # Ray 2.61 has no other way to bound an actor's retries.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # a block for each part, so that one large file feeds every actor
    context.execution_no_progress_timeout_s = -1  # a slow LLM is no hang; its calls have their own time-out
    try:
        yield
    except ray.exceptions.RayError as error:
        died = isinstance(error, ray.exceptions.RayActorError)
        what = "a Ray worker cannot start or keeps dying" if died else "Ray stopped the run"
        raise ThreeqError(f"{what}: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()
