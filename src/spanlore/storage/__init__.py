"""Reading files and sheets; safe writes, locks and downloads."""
