"""Bounds the size and rate of requests. Addresses are held in memory only."""

from collections.abc import Callable
from time import monotonic

from cachetools import LRUCache
from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 64_000

_MOST_CALLERS = 10_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Allowance:
    """A token bucket for each caller: `burst` requests at once, then `rate` a second."""

    def __init__(self, burst: int, rate: float) -> None:
        self._burst, self._rate = burst, rate
        self._left = LRUCache[str, tuple[float, float]](_MOST_CALLERS)

    def spend(self, caller: str) -> None:
        now = monotonic()
        left, then = self._left.get(caller, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._rate)
        self._left[caller] = (left - 1 if left >= 1 else left, now)
        if left < 1:
            wait = str(round((1 - left) / self._rate) + 1)
            raise HTTPException(429, "Too many requests.", {"Retry-After": wait})


def address_of(scope: Scope) -> str:
    return (scope.get("client") or [""])[0]


class Guard:
    """Players have allowances of their own, so that a class behind one address isn't slowed."""

    def __init__(self, app: ASGIApp, is_player: Callable[[str], bool]) -> None:
        self._app, self._is_player = app, is_player
        self._players, self._strangers = Allowance(300, 10), Allowance(600, 20)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        try:
            if scope["type"] == "http":
                self._check(scope)
        except HTTPException as error:
            app = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        await app(scope, receive, send_with_headers)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if self._is_player(token := headers.get("x-player", "")):
            self._players.spend(token)
        else:
            self._strangers.spend(address_of(scope))
        if "transfer-encoding" in headers:
            raise HTTPException(411, "A request must state its length.")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise HTTPException(413, "That request is too large.")
