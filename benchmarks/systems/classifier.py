"""transformers' token classifier. A word has the tag of its first sub-word."""

import torch
from sentences import read, tag_set
from transformers import AutoModelForTokenClassification, AutoTokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_SIZE, IGNORED = 32, -100
# Of encoder and head, as in the recipe `starter`. With the Trainer's 5e-5 it learns far slower.
RATES = (2e-4, 1.5e-3)


def train(options):
    from transformers import DataCollatorForTokenClassification, Trainer, TrainingArguments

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

    model.get_input_embeddings().requires_grad_(False)
    groups = [{"params": [], "lr": rate} for rate in RATES]
    for name, weights in model.named_parameters():
        groups[name.startswith("classifier.")]["params"].append(weights)
    arguments = TrainingArguments(
        output_dir=str(options.model),
        num_train_epochs=1,  # The file holds all the epochs.
        per_device_train_batch_size=BATCH_SIZE,
        train_sampling_strategy="group_by_length",
        warmup_steps=0.04,
        use_cpu=True,
        bf16=options.bf16,
        save_strategy="no",
        disable_tqdm=True,
    )
    Trainer(
        model,
        arguments,
        train_dataset=list(map(example, records)),
        data_collator=DataCollatorForTokenClassification(tokenizer),
        optimizers=(torch.optim.AdamW(groups, weight_decay=0.01, fused=True), None),
    ).train()
    model.save_pretrained(options.model)
    tokenizer.save_pretrained(options.model)


def first_pieces(word_ids):
    return {word: word_ids.index(word) for word in word_ids if word is not None}


def load(options):
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForTokenClassification.from_pretrained(options.model)

    @torch.inference_mode()
    def tag(sentences):
        tags = [["O"] * len(words) for words in sentences]
        order = sorted(range(len(sentences)), key=lambda row: len(" ".join(sentences[row])))
        for start in range(0, len(order), BATCH_SIZE):
            rows = order[start : start + BATCH_SIZE]
            batch = [sentences[row] for row in rows]
            pieces = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
            for place, best in enumerate(model(**pieces).logits.argmax(-1).tolist()):
                for word, piece in first_pieces(pieces.word_ids(place)).items():
                    tags[rows[place]][word] = model.config.id2label[best[piece]]
        return tags

    return tag
