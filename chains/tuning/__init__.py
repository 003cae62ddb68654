"""Fine-tuning an LLM on the dialogues of a method."""
