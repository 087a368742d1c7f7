"""Keeps other sites away from the studio, and bounds what a request may send."""

import re

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 100_000_000

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or the browser would keep the photos on disk
}


class LocalOnly:
    """A foreign Host means DNS rebinding; a foreign Origin means another site's script."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = JSONResponse({"detail": "The studio answers only its own page."}, 403)
        is_allowed = scope["type"] == "lifespan" or _is_local(Headers(scope=scope))
        await (self._app if is_allowed else refusal)(scope, receive, send_with_headers)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    return bool(_LOCAL_HOST.fullmatch(host)) and headers.get("origin") in (None, f"http://{host}")


async def read_upload(request: Request) -> bytes:
    """The body, in memory. Multipart forms are not used, because they spill to disk."""
    too_large = HTTPException(413, f"That file is over {MAX_UPLOAD_BYTES // 10**6} MB.")
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_UPLOAD_BYTES:
            raise too_large
    return bytes(body)
