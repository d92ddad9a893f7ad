"""What Spanlore's speed is held against. Each gives a function that reads a list of texts."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import spanlore
from spanlore.features.inputs import Sentence
from spanlore.runtime.loading import find_model
from spanlore.runtime.onnx_backend import OnnxBackend
from spanlore.workers import usable_cores


def bare_encoder(texts, *, fast=False):
    """The floor: the int8 encoder alone, on all cores, over sub-words that were cut beforehand."""
    folder = find_model(None)
    member = folder.manifest.member
    maker, head = folder.inputs(member), member.make_head()
    backend = OnnxBackend(folder, member.graphs, None, fast=fast)
    windows = {text: maker.windows(Sentence(spanlore.Document(text).words)) for text in texts}
    inputs = {text: list(map(head.encoder_inputs, own)) for text, own in windows.items()}

    def run(some):
        own = [each for text in some for each in inputs[text]]
        batches = backend.batches([len(each["ids"]) for each in own])
        with ThreadPoolExecutor(backend.threads) as pool:
            list(pool.map(backend.encode, ([own[at] for at in batch] for batch in batches)))

    return run


def transformers_pipeline():
    """The starter's encoder under a token classifier. Its head is untrained, but for a bias towards
    "O" that spares the pipeline from assembling an entity at every word."""
    import transformers

    transformers.logging.set_verbosity_error()
    manifest = find_model(None).manifest
    tags = ["O", *(f"{prefix}-{label}" for label in manifest.labels for prefix in "BI")]
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        manifest.member.encoder, id2label=dict(enumerate(tags))
    )
    model.classifier.bias.data[0] = 10
    tokenizer = transformers.AutoTokenizer.from_pretrained(manifest.member.encoder)
    return transformers.pipeline(
        "token-classification", model, tokenizer=tokenizer, aggregation_strategy="simple"
    )


class SpacyNer:
    """A spaCy pipeline with nothing but its entity recogniser, which uses one core."""

    nlp = None

    @classmethod
    def load(cls, name):
        import spacy

        cls.nlp = spacy.load(name, enable="ner")
        if "tok2vec" in cls.nlp.disabled and "ner" in cls.nlp.get_pipe("tok2vec").listener_map:
            cls.nlp.enable_pipe("tok2vec")

    @classmethod
    def tag(cls, texts):
        docs = cls.nlp.pipe(texts, batch_size=len(texts))
        return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]

    @classmethod
    def on_all_cores(cls, name):
        """Its workers stay loaded, where those of `nlp.pipe(n_process=)` start at each call."""
        cores = usable_cores()
        pool = multiprocessing.get_context("spawn").Pool(cores, cls.load, [name])
        return lambda texts: pool.map(cls.tag, [texts[core::cores] for core in range(cores)])
