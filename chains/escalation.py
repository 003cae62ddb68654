"""Which of the embedded reader's answers an LLM is asked about instead."""

from threeq.core import Analysis


def escalates(analysis: Analysis, threshold: float) -> bool:
    return analysis.confidence is None or analysis.confidence < threshold
