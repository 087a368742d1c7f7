"""Whole folders: streaming, resumable, on all cores."""

from scube.batch.run import Record, enhance_files, score_files

__all__ = ["Record", "enhance_files", "score_files"]
