"""onnxruntime: devices, sessions, and model files as plugins."""
