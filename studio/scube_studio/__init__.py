"""The studio: a local page, and the example of serving scube over HTTP."""
