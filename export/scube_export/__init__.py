"""Writes ONNX files and bundles. Only `scube_export.checkpoints` needs torch."""
