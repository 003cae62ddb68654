"""The fast extractor: span, pair and category heads on the embedded encoder."""
