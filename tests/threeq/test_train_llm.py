"""`threeq train llm` on tiny random models, which can learn a few dialogues by heart and no more."""

import csv
import json
import string

import pytest
import torch
import transformers
from scripted_server import ScriptedServer
from tiny_t5 import make_tiny_base
from tokenizers import Tokenizer, decoders, models
from typer.testing import CliRunner

from threeq import Analyzer, InputError
from threeq.chains import LLMReader, ReasonedExample, open_llm
from threeq.chains.llm.local_weights import load_language_model
from threeq.chains.tuning.lessons import NO_LOSS, LessonWriter
from threeq.cli.app import app
from threeq.cli.reasoned_file import read_reasoned
from threeq.core import Query, read_manifest, read_training_hashes, text_hash

TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
ANSWERS = {"what": "Soup.", "why": "Hot.", "how": "Positive."}


@pytest.fixture(scope="module")
def chat_base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    symbols = ["<unk>", "<s>", "</s>", *string.printable]
    characters = Tokenizer(models.BPE({s: i for i, s in enumerate(symbols)}, [], unk_token="<unk>"))
    characters.decoder = decoders.Fuse()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=characters,
        unk_token="<unk>",
        bos_token="<s>",
        eos_token="</s>",
        chat_template=TEMPLATE,
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(symbols), initializer_range=0.2, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def table(path, *rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize("method", ["3q", "thor", "direct"])
def test_the_prompts_are_those_of_inference(method):
    example = ReasonedExample("Hot {soup}.", "positive", "food", "soup", answers=ANSWERS)
    exchanges = list(example.exchanges(method))
    with ScriptedServer(lambda call: exchanges[call.number - 1].turn.answer) as server:
        LLMReader(open_llm("scripted", server.url), method).invoke(Query(example.text, "food", "soup"))
    sent = [[message["content"] for message in call.messages] for call in server.calls]
    assert sent == [[message.content for message in exchange.messages] for exchange in exchanges]


@pytest.mark.parametrize(("method", "sequences"), [("3q", 1), ("thor", 3)])
def test_the_loss_is_on_the_answers_and_their_ends_only(chat_base, method, sequences):
    model, tokenizer = load_language_model(chat_base)
    example = ReasonedExample("Hot </s> soup.", "positive", answers=ANSWERS | {"why": "Hot</s>"})
    lessons = LessonWriter(model, tokenizer).lessons(example.exchanges(method))
    pairs = [pair for lesson in lessons for pair in zip(*lesson, strict=True)]
    assert len(lessons) == sequences
    assert all(label in (token, NO_LOSS) for token, label in pairs)
    learnt = tokenizer.decode([label for _, label in pairs if label != NO_LOSS])
    assert learnt == "Soup.</s>Hot< /s></s>Positive.</s>"


def test_a_chat_adapter_says_what_it_learnt(chat_base, tmp_path):
    header, good = ["text", "label", *ANSWERS], ["Hot soup.", "positive", *ANSWERS.values()]
    unfit = [
        ["Cold soup.", "negative", *ANSWERS.values()],
        ["Fine soup.", "positive", "", "", ""],
        ["Long soup. " * 200, *good[1:]],
        ["汤很好", *good[1:]],
    ]
    file = table(tmp_path / "all.csv", header, good, *unfit)
    dev = table(tmp_path / "dev.csv", header, ["Hot soups.", *good[1:]])
    out = tmp_path / "adapter"
    command = ["train", "llm", file, "-o", out, "--base", chat_base, "--dev", dev]
    run(*command, "--epochs", 60, "--learning-rate", 0.03, "--low-memory")

    result = Analyzer(model=f"hf:{out}", max_tokens=20).invoke("Hot soup.")
    assert (result.what, result.why, result.how, result.polarity) == (*ANSWERS.values(), "positive")
    config = json.loads((out / "adapter_config.json").read_text())
    assert (config["base_model_name_or_path"], config["task_type"]) == (str(chat_base), "CAUSAL_LM")
    assert (config["r"], config["modules_to_save"], config["bias"]) == (16, None, "none")
    assert read_training_hashes(out) == {text_hash("Hot soup.")}
    assert "1 end at a wrong label" in (out / "README.md").read_text("utf-8")
    assert not list(out.glob("checkpoint*"))
    seen = table(tmp_path / "seen.csv", header, good)
    scored = run("bench", "polarity", seen, "--model", f"hf:{out}", "--methods", "3q", "--max-tokens", 20)
    assert "was trained on 1 of its 1 texts" in scored.stdout
    with pytest.raises(InputError, match="--force"):
        run(*command)
    with pytest.raises(InputError, match="is an adapter"):
        run("train", "llm", file, "-o", tmp_path / "again", "--base", out)


def test_a_seq2seq_model_learns_direct_from_labels_alone(tmp_path):
    file = table(tmp_path / "labels.csv", ["text", "label"], ["Hot soup.", "pos"], ["Nice tea.", "pos"])
    base, out = make_tiny_base(tmp_path / "base"), tmp_path / "adapter"
    (base / "tokenizer_config.json").write_text('{"tokenizer_class": "T5Tokenizer"}')
    command = ["train", "llm", file, "-o", out, "--base", base]
    with pytest.raises(InputError, match="use --method direct"):
        run(*command)
    run(*command, "--method", "direct", "--epochs", 20, "--learning-rate", 0.03)

    def loss(folder):
        model, tokenizer = load_language_model(folder)
        [lesson] = LessonWriter(model, tokenizer).lessons(
            ReasonedExample("Hot soup.", "positive").exchanges("direct")
        )
        return model(input_ids=torch.tensor([lesson.inputs]), labels=torch.tensor([lesson.labels])).loss

    assert loss(out) < loss(base) - 1
    assert read_manifest(out)["method"] == "direct"


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_an_llms_results_are_dialogues_to_learn(tmp_path, ending):
    texts = table(tmp_path / "texts.csv", ["text", "target"], ["A good soup.", "soup"])
    with ScriptedServer() as server:
        run("analyze", texts, "-o", tmp_path / f"results.{ending}", *server.options, "--method", "thor")
    [example] = read_reasoned(tmp_path / f"results.{ending}", None, None, None)
    assert example.flaw("thor") is None
    assert [e.turn.question for e in example.exchanges("thor")] == [call.question for call in server.calls]
