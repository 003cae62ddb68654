"""The parts of `threeq chat`."""
