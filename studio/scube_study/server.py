"""Runs the game."""

import socket
from collections.abc import Callable
from contextlib import closing

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware

from scube import InputError
from scube_study.api import create_app
from scube_study.store import Store
from scube_study.study import Folder, Study

_LOCAL = ["127.0.0.1", "localhost"]
_MOST_CONNECTIONS = 1000


def serve(
    study: Folder,
    *,
    host: str = "127.0.0.1",
    port: int = 8766,
    domain: str | None = None,
    code: str | None = None,
    on_ready: Callable[[str], object] | None = None,
) -> None:
    """Serve the game until interrupted. `on_ready` is given its address.

    `domain` is the public name by which a proxy is reached. `code` replaces each player's own
    completion code, for recruiting sites that expect one code from everybody.
    """
    opened = Study.open(study)
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise InputError(
            f"can't listen on {host} port {port}: {error.strerror}; choose another host or port"
        ) from error
    with listener, closing(Store(opened)) as store:
        app = create_app(opened, store, code)
        if host in _LOCAL:  # or another site could reach the photos by DNS rebinding
            names = [*_LOCAL, domain.lower()] if domain else _LOCAL
            app.add_middleware(TrustedHostMiddleware, allowed_hosts=names)
        # No access log: it would hold players' addresses.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            ws="none",
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=5,
        )
        if on_ready:
            on_ready(f"http://{host}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
