"""A T5 small enough to train in seconds, and a few reviews for it."""

import shutil

import torch
from transformers import T5Config, T5ForConditionalGeneration

from threeq.asqp_model import parse_hash_line
from threeq.core import model_folder

LINES = [
    "the soup was cold .####[['soup', 'food quality', 'negative', 'cold']]",
    "our waiter was a gem .####[['waiter', 'service general', 'positive', 'gem']]",
    "absolutely loved it .####[['NULL', 'food quality', 'positive', 'loved']]",
    "we waited an hour .####[['NULL', 'service general', 'negative', 'NULL']]",
    "we arrived on tuesday .####[]",
    "fine bread , rude staff .####[['bread', 'food quality', 'neutral', 'fine'], "
    "['staff', 'service general', 'negative', 'rude']]",
]
EXAMPLES = [parse_hash_line(line, "restaurants") for line in LINES]


def make_tiny_base(folder):
    """Random weights with T5's own vocabulary."""
    torch.manual_seed(0)
    config = T5Config(d_model=32, d_kv=16, d_ff=64, num_layers=2, num_heads=2, decoder_start_token_id=0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    shutil.copy(model_folder("google-t5/t5-small") / "tokenizer.json", folder)
    return folder
