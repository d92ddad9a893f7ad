"""SpanMarker, with the settings of its author's training scripts."""

from sentences import read, tag_set, tags_of
from span_marker import SpanMarkerModel, Trainer

BATCH_SIZES = (4,)  # Its default. Every input is padded to one length, so more do not help.


def train(options):
    from clock import ENCODER, timed
    from datasets import Dataset

    records = read(options, "train")
    tags = tag_set(records)
    for record in records:
        record["ner_tags"] = list(map(tags.index, record["ner_tags"]))
    # The examples' 256 sub-words would be mostly padding here, and cost it time.
    model = SpanMarkerModel.from_pretrained(
        ENCODER, labels=tags, model_max_length=96, marker_max_length=128, entity_max_length=8
    )
    # Their batches run from 4 to 32. The smallest gives it the most steps in its time.
    settings = timed(model, options, batch_size=4, warmup=0.1, weight_decay=0.01)
    Trainer(model, train_dataset=Dataset.from_list(records), **settings).train()
    model.save_pretrained(options.model)


def load(options):
    model = SpanMarkerModel.from_pretrained(options.model)

    def tag(sentences, batch_size):
        found = model.predict(sentences, batch_size=batch_size)
        return [
            tags_of(words, ((e["word_start_index"], e["word_end_index"], e["label"]) for e in each))
            for words, each in zip(sentences, found, strict=True)
        ]

    return tag
