"""The quad paper's method: T5 writes the quads in several element orders, which then vote."""
