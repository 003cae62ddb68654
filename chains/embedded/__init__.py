"""The embedded reader: a fine-tuned multilingual encoder."""
