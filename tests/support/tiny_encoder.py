"""A random encoder small enough to train in a second, with a vocabulary of single characters."""

import string

import torch
import transformers
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors


def write_tiny_base(folder, kind="xlm-roberta"):
    symbols = ["<s>", "<pad>", "</s>", "<unk>", *string.printable, *"好差菜很价格贵"]
    tokenizer = Tokenizer(models.WordLevel({symbol: i for i, symbol in enumerate(symbols)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), trim_offsets=False)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(symbols),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=514,
        initializer_range=0.1,
        pad_token_id=1,
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    for name, weight in model.named_parameters():
        if name.endswith("bias"):  # they start at zero, which would hide one that a runtime drops
            torch.nn.init.normal_(weight, std=0.1)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
