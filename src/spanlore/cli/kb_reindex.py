"""`spanlore kb reindex`."""

from spanlore.cli import kb_options


def reindex(kb: kb_options.Base, workers: kb_options.Workers = None) -> None:
    """Make the indexes again from the entries, and free the space of removed ones."""
    from spanlore.knowledge.writing import operations

    operations.reindex(kb, kb_options.work(workers))
    print(f"Reindexed {kb}.")
