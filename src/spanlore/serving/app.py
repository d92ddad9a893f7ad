"""The routes."""

import logging
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from spanlore.errors import SpanloreError
from spanlore.serving.batcher import Batcher
from spanlore.serving.gate import TAG, Gate, Metrics
from spanlore.serving.schema import Info, Problem, TagRequest, TagResponse
from spanlore.serving.service import Service
from spanlore.version import __version__

_PAGE = Path(__file__).parent / "page"
_POLICY = {
    # Marked entities carry their styles in attributes. No inline script or style sheet may run.
    "Content-Security-Policy": "default-src 'self'; style-src-attr 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'"
}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        400: "The body cannot be decoded.",
        401: "The token is missing or wrong.",
        408: "The body came too slowly.",
        413: "The body is too large.",
        422: "The body is not a valid request.",
        503: "The queue is full, or the knowledge base cannot be read. See Retry-After.",
    }.items()
}

logger = logging.getLogger(__name__)


def make_app(service: Service, *, token: str | None, queue: int) -> FastAPI:
    """The routes and the page, behind a gate that lets in `queue` requests at a time."""
    # FastAPI's own pages of documentation load their scripts from elsewhere.
    app = FastAPI(title="Spanlore", version=__version__, docs_url=None, redoc_url=None)
    metrics = Metrics()
    app.add_middleware(Gate, token=token, queue=queue, metrics=metrics)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(SpanloreError)(_unavailable)
    declared = [Depends(HTTPBearer(auto_error=False))] if token else []  # The gate checks it.
    app.include_router(_guarded(service, metrics), dependencies=declared)
    app.include_router(_open(service))
    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _guarded(service: Service, metrics: Metrics) -> APIRouter:
    """The routes that need the token, if there is one."""
    router, batcher = APIRouter(), Batcher()

    @router.post(TAG, response_model=TagResponse, responses=_REFUSALS)
    async def tag(body: TagRequest, request: Request) -> Response:
        """Find the entities in texts."""
        if has_types := service.has_types(body):
            service.knowledge()  # If that is damaged, the fault is not the request's.
        try:
            query = await run_in_threadpool(service.query, body) if has_types else None
            recognizer, select = service.recognizer(body), service.selection(body, query)
            lang = service.lang(body)
        except SpanloreError as error:
            raise HTTPException(422, str(error).encode(errors="replace").decode()) from None
        documents = await batcher.tag(recognizer, body.texts, request.is_disconnected, query, lang)
        metrics.texts.inc(len(documents))
        records = service.records(list(map(select, documents)), body)
        return JSONResponse({"documents": records})

    @router.get("/v1/info")
    def info() -> Info:
        """The server's types, the knowledge base and the limits."""
        return service.info()

    @router.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _open(service: Service) -> APIRouter:
    """The routes that need no token: the probes and the page."""
    router = APIRouter()

    @router.head("/health", include_in_schema=False)
    @router.get("/health")
    async def health() -> dict[str, str]:
        """Answers while the process lives."""
        return {"status": "ok"}

    @router.head("/ready", include_in_schema=False)
    @router.get("/ready", responses={503: _REFUSALS[503]})
    async def ready() -> dict[str, str]:
        """Answers 200 while the model is loaded and the knowledge base opens."""
        service.knowledge()
        return {"status": "ok"}

    @router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_POLICY)

    return router


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Name the first mistake in a request. FastAPI's own answer would repeat the whole input."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:]))[:100].encode(errors="replace").decode()
    if not place or first["type"] == "json_invalid":
        detail = 'Send JSON such as {"texts": ["hey jude"]}, with Content-Type: application/json.'
    else:
        detail = f"{place}: {first['msg']}."
    return JSONResponse({"detail": detail}, 422)


async def _unavailable(request: Request, error: SpanloreError) -> Response:
    """Log the cause and keep it from the client, since it may name the server's files."""
    logger.error("%s", error)
    detail = "The model or its knowledge base cannot be read. See the server's log."
    return JSONResponse({"detail": detail}, 503, {"Retry-After": "30"})
