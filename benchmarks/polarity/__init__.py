"""The 3Q paper's experiments: any readers on one set of labelled texts."""
