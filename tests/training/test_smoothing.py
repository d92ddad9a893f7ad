"""Rescaling an encoder for int8."""

import copy

import pytest
import torch

from spanlore.export.quantizing import smooth
from spanlore.networks.encoder import load_pretrained
from spanlore.networks.graph_weights import unsmoothed

IDS = torch.tensor([[2, 9, 14, 7, 3]])


@pytest.fixture
def pair(encoder):
    """An encoder with one huge channel, and a smoothed copy."""
    plain = load_pretrained(str(encoder)).encoder.eval()
    plain.model.embeddings.LayerNorm.bias.data[0] = 400
    smoothed = copy.deepcopy(plain)
    smooth(smoothed, {"ids": IDS})
    return plain, smoothed


def first_input(encoder):
    seen = []
    layer = encoder.model.encoder.layer[0].attention.self.query
    layer.register_forward_hook(lambda _, given, __: seen.append(given[0]))
    encoder(IDS)
    return seen[0]


def test_a_huge_channel_shrinks_and_the_answer_stays(pair):
    plain, smoothed = pair
    assert first_input(smoothed).abs().max() < first_input(plain).abs().max() / 5
    torch.testing.assert_close(smoothed(IDS), plain(IDS), atol=1e-4, rtol=1e-4)


def test_the_plain_weights_can_be_had_back(pair):
    plain, smoothed = pair
    torch.testing.assert_close(unsmoothed(smoothed.state_dict()), dict(plain.state_dict()))
