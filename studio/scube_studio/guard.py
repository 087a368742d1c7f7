"""Keeps other sites away from the studio, and bounds what a request may send."""

import re
from collections.abc import Awaitable, Callable

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse

MAX_UPLOAD_BYTES = 50_000_000

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or the browser would keep the photos on disk
}


async def local_only(
    request: Request, proceed: Callable[[Request], Awaitable[Response]]
) -> Response:
    """A foreign Host means DNS rebinding; a foreign Origin means another site's script."""
    host = request.headers.get("host", "")
    if not _LOCAL_HOST.fullmatch(host) or request.headers.get("origin") not in (
        None,
        f"http://{host}",
    ):
        return JSONResponse({"detail": "The studio answers only its own page."}, 403)
    response = await proceed(request)
    response.headers.update(_HEADERS)
    return response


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
