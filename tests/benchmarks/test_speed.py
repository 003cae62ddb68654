import sys

import pytest

from threeq.benchmarks.speed.clocks import Timing, run_command, seconds_and_megabytes
from threeq.core import ThreeqError


@pytest.mark.parametrize(("unit", "ratio"), [("rows/s", 4), ("ms", 0.25)])
def test_a_ratio_over_one_always_means_faster(unit, ratio):
    assert Timing("", unit, 8, 2).row()["times as fast"] == ratio


@pytest.mark.parametrize("timed", [run_command, seconds_and_megabytes])
def test_a_command_that_fails_gets_no_time(timed):
    with pytest.raises(ThreeqError, match="failed"):
        timed([sys.executable, "-c", "raise SystemExit(1)"])
