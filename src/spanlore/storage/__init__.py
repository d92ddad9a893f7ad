"""Safe writes, locks and downloads."""
