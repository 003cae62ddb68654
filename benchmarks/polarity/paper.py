"""Tables 2 and 3 of the 3Q paper (Cheng et al. 2024), quoted. Nothing here was measured by threeq."""

from collections.abc import Container

from ..quads.tables import markdown_table

_MODELS = ("Llama-2-7B-chat", "Llama-2-13B-chat", "Llama-2-70B-chat", "gpt-3.5-turbo-1106")
# For each model: F1 and neutral F1 on the implicit rows, then on all rows.
_LLM_FIGURES = {
    ("direct", "zero-shot"): "47.91 11.89 51.43 12.72, 68.05 53.10 71.34 54.39, "
    "75.00 66.98 78.79 68.46, 73.06 65.56 74.83 65.76",
    ("zerocot", "zero-shot"): "64.10 52.77 68.09 54.11, 69.73 59.97 74.72 63.27, "
    "69.12 55.42 71.59 54.87, 82.41 75.52 84.89 77.98",
    ("thor", "zero-shot"): "52.84 13.87 54.76 13.83, 52.38 14.10 55.00 14.13, "
    "59.66 29.61 62.31 31.01, 60.39 21.88 59.42 17.20",
    ("3q", "zero-shot"): "72.51 67.66 77.24 70.62, 74.30 70.46 79.61 73.85, "
    "79.73 76.86 84.37 81.09, 79.70 72.06 83.07 75.23",
    ("direct", "fine-tuned"): "85.87 85.55 90.04 89.42, 86.68 86.76 90.81 90.39, "
    "87.79 86.18 91.24 89.61, 92.20 90.69 93.89 92.19",
    ("thor", "fine-tuned"): "71.96 62.76 76.35 67.17, 77.15 70.42 80.42 72.79, "
    "82.23 78.91 86.11 81.97, 86.95 86.95 89.71 85.78",
    ("3q", "fine-tuned"): "91.30 92.17 94.16 94.53, 93.47 93.71 95.39 95.26, "
    "94.01 93.06 95.66 94.83, 93.61 92.74 95.60 94.67",
}
_ENCODER_FIGURES = {
    "DistilBERT zero-shot": "42.85 14.92 48.31 14.68",
    "BERT-SPC zero-shot": "50.85 29.86 55.22 31.00",
    "DistilBERT fine-tuned": "69.13 76.79 74.94 82.50",
    "BERT-SPC fine-tuned": "69.97 78.20 76.42 83.09",
}


def quoted_figures(methods: Container[str]) -> str:
    """Those of 3Q, of the baselines among `methods`, and of the encoders."""
    rows = [
        {"method": method, "setting": setting, **dict(zip(_MODELS, map(_cell, each.split(",")), strict=True))}
        for (method, setting), each in _LLM_FIGURES.items()
        if method == "3q" or method in methods
    ]
    encoders = "; ".join(f"{name} {_cell(figures)}" for name, figures in _ENCODER_FIGURES.items())
    return (
        "Quoted from Cheng et al. 2024, Tables 2 and 3, and not measured here. "
        "F1 / neutral F1 on the whole test set (and on its implicit rows):\n\n"
        f"{markdown_table(rows)}\n\nEncoders, also quoted: {encoders}."
    )


def _cell(figures: str) -> str:
    return "{2} / {3} ({0} / {1})".format(*figures.split())
