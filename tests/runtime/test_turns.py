"""A long text does not hold up a short one that shares its model."""

import asyncio
from threading import Event

import spanlore
from spanlore.runtime.onnx_backend import OnnxBackend
from spanlore.serving.batcher import Batcher


def test_a_short_text_is_answered_between_the_windows_of_a_long_one(monkeypatch):
    model, encode = spanlore.load(kb=None, threads=1), OnnxBackend.encode
    lengths, started, answered = [], Event(), Event()

    def watched(backend, inputs):
        lengths.append(len(inputs[0]["ids"]))
        started.set()
        if min(lengths) > 20:  # The long text is slow until the short one has had its turn.
            answered.wait(0.5)
        return encode(backend, inputs)

    async def never():
        return False

    async def both():
        batcher = Batcher()
        long = asyncio.create_task(batcher.tag(model, [".," * 1500], never))
        await asyncio.to_thread(started.wait)
        (short,) = await batcher.tag(model, ["flights to new york"], never)
        answered.set()
        return short, await long

    monkeypatch.setattr(OnnxBackend, "encode", watched)
    short, (long,) = asyncio.run(both())
    assert [entity.text for entity in short.entities] == ["new york"]
    assert len(long.text) == 3000
    assert 0 < lengths.index(min(lengths)) < len(lengths) - 1
