"""Changes that make training in bf16 faster on a CPU. They add and rename no weight."""

import math

import torch
from torch import Tensor, nn

from spanlore.networks.member import MemberNetwork


class ByteDropout(nn.Dropout):
    """Dropout with one random byte for each value, so its rate is rounded to 1/256.

    PyTorch draws a whole number for each value, which takes a tenth of a step on a CPU.
    """

    def forward(self, input: Tensor) -> Tensor:
        dropped = round(256 * self.p)
        if not self.training or not 0 < dropped < 256:
            return super().forward(input)
        words = torch.empty(math.ceil(input.numel() / 8), dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.uint8)[: input.numel()].view(input.shape)
        factors = draws.clamp_(dropped - 1, dropped).sub_(dropped - 1).to(input.dtype)
        return input * factors.mul_(256 / (256 - dropped))


def tune_for_bf16(network: MemberNetwork) -> None:
    network.encoder.unfuse_attention()
    for module in list(network.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Dropout:
                setattr(module, name, ByteDropout(child.p))
