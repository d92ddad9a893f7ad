"""`spanlore data label-config`."""

from spanlore.cli import options
from spanlore.corpus.label_studio import labelling_config


def label_config(model: options.Model = None) -> None:
    """Print a Label Studio labelling interface with a model's types."""
    from spanlore.runtime.loading import find_model

    print(labelling_config(find_model(model).manifest.labels))
