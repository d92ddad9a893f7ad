"""`spanlore serve`."""

import os
from typing import Annotated

from typer import Option

from spanlore.cli import options
from spanlore.cli.tag import knowledge_choice
from spanlore.errors import SpanloreError, needs_extra

_TOKEN = "SPANLORE_TOKEN"


def serve(
    model: options.Model = None,
    lang: options.Lang = None,
    kb: options.Knowledge = None,
    no_kb: options.NoKnowledge = False,
    types: options.Types = None,
    today: options.Today = None,
    region: options.Region = None,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    token: Annotated[
        str | None, Option(help=f"A bearer token to require.  [default: ${_TOKEN}]")
    ] = None,
    queue: Annotated[int, Option(min=1, help="Requests under way; more get 503.")] = 128,
    fast: options.Fast = False,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Tag over HTTP, with a page to try it."""
    from spanlore.runtime.loading import Hardware, load_model, open_both

    token = os.environ.get(_TOKEN) if token is None else token
    if token is not None and not (token := token.strip()):
        raise SpanloreError(f"The token is empty. Give --token or {_TOKEN} a value, or unset it.")
    with needs_extra("serve", "Serving"):
        from spanlore.serving.app import make_app
        from spanlore.serving.server import run
        from spanlore.serving.service import Service
    knowledge = knowledge_choice(kb, no_kb)
    folder, kbs = open_both(model, knowledge, has_types=types is not None, lang=lang)
    loaded = load_model(folder, Hardware(device, threads, memory, fast), by_language=model is None)
    service = Service(
        folder.manifest, loaded, kbs, lang=lang, types=types, today=today, region=region
    )
    run(make_app(service, token=token, queue=queue), host, port, has_token=token is not None)
