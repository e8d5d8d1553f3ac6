"""What keeps other sites, and requests that are too large, away from the studio."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gambol.motion.limits import MAX_FILE_BYTES

_LOOPBACK = ("127.0.0.1", "localhost")
_MAX_BODY_BYTES = MAX_FILE_BYTES + (1 << 16)
# NiceGUI needs inline scripts and eval. Nothing may come from, or go to, another site.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; "
    "form-action 'none'; base-uri 'none'"
)


class Guard:
    """Wraps the whole application, so that it also covers NiceGUI's WebSocket and uploads."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["content-security-policy"] = _POLICY
                headers["x-content-type-options"] = "nosniff"
            await send(message)

        answer = self.app
        if scope["type"] != "lifespan" and (refusal := _refusal(scope)):
            answer = refusal if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send_with_policy)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # A site that points its own name at this machine still sends that name. Any port will do,
    # since an SSH tunnel may change it.
    if host.partition(":")[0] not in _LOOPBACK:
        return PlainTextResponse("The studio answers only at 127.0.0.1 and localhost.", 403)
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    is_a_followed_link = headers.get("sec-fetch-dest") == "document" and scope["path"] == "/"
    origin = headers.get("origin")
    if origin not in (None, f"http://{host}") or (is_foreign and not is_a_followed_link):
        return PlainTextResponse("The studio answers only its own page.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("A request must state its length.", 411)
    if int(headers.get("content-length", 0)) > _MAX_BODY_BYTES:
        return PlainTextResponse(f"That is over the limit of {MAX_FILE_BYTES >> 20} MB.", 413)
    return None
