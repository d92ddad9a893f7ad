"""transformers' token classifier. A word has the tag of its first sub-word."""

import torch
from sentences import read, tag_set
from transformers import AutoModelForTokenClassification, AutoTokenizer

BATCH_SIZES = (8, 16, 32)
IGNORED = -100


def train(options, **settings):
    from clock import ENCODER, timed
    from transformers import DataCollatorForTokenClassification, Trainer

    records = read(options, "train")
    tags = tag_set(records)
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModelForTokenClassification.from_pretrained(ENCODER, id2label=dict(enumerate(tags)))

    def example(record):
        pieces = tokenizer(record["tokens"], is_split_into_words=True)
        labels = [IGNORED] * len(pieces.input_ids)
        for word, piece in first_pieces(pieces.word_ids()).items():
            labels[piece] = tags.index(record["ner_tags"][word])
        return {**pieces, "labels": labels}

    Trainer(
        model,
        train_dataset=list(map(example, records)),
        data_collator=DataCollatorForTokenClassification(tokenizer),
        **timed(model, options, batch_size=32, **settings),
    ).train()
    model.save_pretrained(options.model)
    tokenizer.save_pretrained(options.model)


def first_pieces(word_ids):
    return {word: word_ids.index(word) for word in word_ids if word is not None}


def load(options):
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForTokenClassification.from_pretrained(options.model)

    @torch.inference_mode()
    def tag(sentences, batch_size):
        tags = [["O"] * len(words) for words in sentences]
        order = sorted(range(len(sentences)), key=lambda row: len(" ".join(sentences[row])))
        for start in range(0, len(order), batch_size):
            rows = order[start : start + batch_size]
            batch = [sentences[row] for row in rows]
            pieces = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
            for place, best in enumerate(model(**pieces).logits.argmax(-1).tolist()):
                for word, piece in first_pieces(pieces.word_ids(place)).items():
                    tags[rows[place]][word] = model.config.id2label[best[piece]]
        return tags

    return tag
