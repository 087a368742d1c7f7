"""Runs the studio on 127.0.0.1."""

import socket
import sys
import webbrowser
from collections.abc import Sequence

import uvicorn

import scube
from scube_studio.api import create_app
from scube_studio.pictures import EXAMPLE


def serve(port: int, browser: bool, seeds: Sequence[str] | None, device: str) -> None:
    app = create_app(seeds, device)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise scube.InputError(
            f"can't listen on port {port}; choose another with --port"
        ) from error
    # Loads every model, so that the first photo is as quick as the later ones.
    pipeline = app.state.catalogue.pipeline()
    scene = pipeline.analyse(EXAMPLE)
    pipeline.forecast(scene)
    for seed in {seed.stylizer: seed for seed in pipeline.seeds}.values():
        pipeline.apply(scene, seed, protect=["subject", "faces"])
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    print(f"The studio is at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
    if browser:
        webbrowser.open(address)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
