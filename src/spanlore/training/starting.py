"""What a member starts from: a pretrained encoder, or a trained model."""

import torch

from spanlore.networks.encoder import Pretrained, load_pretrained
from spanlore.networks.member import MemberNetwork
from spanlore.runtime.manifest import Member
from spanlore.runtime.torch_backend import load_network
from spanlore.training.parent import find_parent
from spanlore.training.recipe import Recipe


class Start:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._parent = recipe, None
        if not recipe.start_from:
            self.pretrained = load_pretrained(recipe.encoder)
            return
        folder = find_parent(recipe.start_from)
        member = folder.manifest.member
        self._parent = load_network(folder, member)
        tokenizer = folder.file(member.tokenizer).read_text(encoding="utf-8")
        self.pretrained = Pretrained(self._parent.encoder, tokenizer, member.unknown_piece)

    def network(self, member: Member) -> MemberNetwork:
        if self._recipe.freeze_embeddings:
            self.pretrained.encoder.freeze_embeddings()
        torch.manual_seed(self._recipe.seed)
        network = MemberNetwork(
            self.pretrained.encoder,
            member.arrays(),
            self._recipe.dropout,
            rescores=member.reads_vectors,
        )
        if self._parent:
            network.inherit(self._parent)
        return network
