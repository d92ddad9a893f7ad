"""Listening on a port until a signal comes. uvicorn then lets running requests finish."""

import ipaddress
import logging
import socket

import uvicorn
from fastapi import FastAPI

from spanlore.errors import SpanloreError

_BACKLOG = 2048

logger = logging.getLogger(__name__)


def run(app: FastAPI, host: str, port: int, *, has_token: bool) -> None:
    with _listener(host, port) as listener:
        address, port = listener.getsockname()[:2]
        if not has_token and not ipaddress.ip_address(address).is_loopback:
            logger.warning(
                "Whoever reaches this port can tag and read entries. Set SPANLORE_TOKEN."
            )
        logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        # An access log would hold whatever a client puts into a path.
        config = uvicorn.Config(app, access_log=False, log_level="error", ws="none")
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise SpanloreError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener
