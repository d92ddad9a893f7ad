"""What Spanlore's speed is held against. Each gives a function that reads a list of texts."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import spanlore
from spanlore.features.inputs import Sentence
from spanlore.runtime.loading import find_model
from spanlore.runtime.onnx_backend import open_graph
from spanlore.workers import usable_cores


def bare_encoder(texts, *, fast=False):
    """The floor: the int8 encoder alone, on all cores, over sub-words that were cut beforehand."""
    folder, cores = find_model(None), usable_cores()
    member = folder.manifest.member
    maker, head = folder.inputs(member), member.make_head()
    graph = open_graph(folder.file(member.graphs.fast if fast else member.graphs.encoder))
    inputs = {
        text: [
            {name: array[None] for name, array in head.encoder_inputs(window).items()}
            for window in maker.windows(Sentence(spanlore.Document(text).words))
        ]
        for text in texts
    }

    def run_share(share):
        for each in (window for text in share for window in inputs[text]):
            graph.run(None, each)

    def run(batch):
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(run_share, [batch[core::cores] for core in range(cores)]))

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
