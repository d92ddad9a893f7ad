"""Tiny untrained encoders, one for each family of tokenizer."""

import string

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

FAMILIES = ("bert", "xlm-roberta", "roberta")
WORDS = [
    *("we", "like", "a", "lot", "is", "here", "they", "spoke", "of", "and", "today", "so", "it"),
    *("was", "ana", "reis", "ugo", "ver", "mira", "lis", "porto", "alegre", "orn", "rye", "bread"),
    "kim",
]
ENDINGS = ["di", "bon", "chi"]
CHARACTERS = string.ascii_lowercase + string.digits + string.punctuation + "李明在北京大学"
CONTROLS = ["<s>", "<pad>", "</s>", "<unk>"]


def wordpiece(own=None):
    controls = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    inner = [f"##{each}" for each in (*ENDINGS, *CHARACTERS)]
    pieces = dict.fromkeys([*controls, *(own or [*WORDS, *CHARACTERS, *inner])])
    vocabulary = {piece: at for at, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(controls)
    return tokenizer


def unigram():
    """Like XLM-R: control tokens are ordinary pieces too, and a piece can span Han words."""
    pieces = [(piece, 0.0) for piece in CONTROLS]
    pieces += [(f"▁{word}", -2.0) for word in (*WORDS, "在北京")]
    pieces += [(piece, -5.0) for piece in (*ENDINGS, *f"▁鑫{CHARACTERS}")]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3))
    tokenizer.normalizer = normalizers.Replace(Regex("[\u200b\ufeff\x07]"), "")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return _like_roberta(tokenizer)


def byte_level():
    pieces = [*CONTROLS, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: at for at, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return _like_roberta(tokenizer)


def _like_roberta(tokenizer):
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.add_special_tokens(CONTROLS)
    return tokenizer


TOKENIZERS = dict(zip(FAMILIES, (wordpiece, unigram, byte_level), strict=True))


def build(family, folder):
    import torch
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    tokenizer = TOKENIZERS[family]()
    unknown, padding = ("[UNK]", "[PAD]") if family == "bert" else ("<unk>", "<pad>")
    config = AutoConfig.for_model(
        family,
        vocab_size=tokenizer.get_vocab_size(),
        pad_token_id=tokenizer.token_to_id(padding),
        hidden_size=48,
        intermediate_size=96,
        num_hidden_layers=1,
        num_attention_heads=4,
        max_position_embeddings=66,
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    wrapper = PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token=unknown, pad_token=padding
    )
    wrapper.save_pretrained(folder)
    return folder
