"""Who may use the studio: its own page, on this computer or with the token."""

import ipaddress
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token_for(host: str) -> str | None:
    """A new token, if other computers can reach a server on this host."""
    return None if is_loopback(host) else secrets.token_urlsafe(16)


def protect(app: web.Application, token: str | None) -> None:
    app.middlewares.append(_guard(token))
    app.on_response_prepare.append(_add_headers)


def _guard(token: str | None) -> Middleware:
    # Cookies ignore the port, so two studios on one computer need two names.
    cookie = f"studio-{secrets.token_hex(4)}"

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        _check_origin(request)
        if token is None:
            _check_host(request)
            return await handler(request)
        given = request.query.get("token") or request.cookies.get(cookie, "")
        if not (given.isascii() and secrets.compare_digest(given, token)):
            raise web.HTTPForbidden(
                text="Open the address that the service printed, with its token."
            )
        response = await handler(request)
        if not response.prepared:
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        return response

    return guard


def _check_host(request: web.Request) -> None:
    """Another site can point its own name at 127.0.0.1, but the browser then sends that name."""
    try:
        host = request.url.host or ""
    except ValueError:
        host = ""
    if not is_loopback(host):
        raise web.HTTPForbidden(text="Open the studio at the address that the service printed.")


def _check_origin(request: web.Request) -> None:
    own = f"http://{request.host}"
    # A plain GET has no Origin. From elsewhere, only a link to the front page is let in.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.headers.get("Origin", own) != own or (is_foreign and request.path != "/"):
        raise web.HTTPForbidden(text="Only the studio's own page may use the studio.")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
