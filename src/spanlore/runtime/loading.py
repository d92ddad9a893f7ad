"""Finding a model, choosing each member's back end, and putting it together with its knowledge."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from spanlore.errors import SpanloreError, first_line, needs_extra
from spanlore.knowledge.kb import INCLUDED, KnowledgeBase
from spanlore.runtime.asking import Day
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder
from spanlore.runtime.languages import AUTO, checked_lang, is_english
from spanlore.runtime.manifest import Member
from spanlore.runtime.models import IncludedModels, Model
from spanlore.runtime.onnx_backend import OnnxBackend
from spanlore.runtime.pipeline import Backend
from spanlore.runtime.recognizer import Recognizer
from spanlore.runtime.taggers import Ensemble, Tagger
from spanlore.typeset.reading import TypesChoice, read_types
from spanlore.workers import usable_memory

STARTER = Path(__file__).parent.parent / "starter"
MULTILINGUAL = STARTER.with_name("multilingual")
# One knowledge base or several. `True` leaves it to the model, and `None` or `False` means none.
KnowledgeChoice = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | bool | None

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?")
_USABLE_SHARE = 0.5  # The rest of the free memory is for activations and for loading.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hardware:
    """`memory` is the gigabytes that members' weights may fill. `fast` takes the early exit."""

    device: str = "cpu"
    threads: int | None = None
    memory: float | None = None
    fast: bool = False

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise SpanloreError(f"{self.threads} threads cannot tag. Give 1 or more.")

    def uses_graphs(self, member: Member) -> bool:
        return self.device == "cpu" and member.graphs is not None


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    kb: KnowledgeChoice = True,
    lang: str | None = None,
    types: TypesChoice | None = None,
    today: Day | None = None,
    region: str | None = None,
    fast: bool = False,
    device: str = "cpu",
    threads: int | None = None,
    memory: float | None = None,
) -> Recognizer:
    """Load a model folder, a Hugging Face repository, `"starter"` or `"multilingual"`.

    By default the starter reads English, and the multilingual model reads other languages.
    A repository may name a branch, tag or commit, as in `team/tagger@v2`.
    `kb` is a knowledge folder, a pack, `"builtin"` for the included pack, a list of those in which
    earlier ones win ties, or `None`. By default the included models have the included pack, and
    any other has none. A model can use other knowledge than it was trained with.
    `lang`, `types`, `today` and `region` are the defaults for the recogniser's methods.
    With `fast`, a model that has an early exit leaves out its last layers.
    On `cpu`, an exported model runs with ONNX Runtime on `threads` cores, by default all.
    On `cuda` or `cuda:N`, and for a model that was not exported, PyTorch runs it.
    Members of an ensemble that do not fit into `memory` gigabytes take turns; the default is half
    of what is free.
    """
    hardware = Hardware(device, threads, memory, fast)
    asked = None if types is None else read_types(types)  # A mistake shows before the model loads.
    folder, kbs = open_both(model, kb, has_types=asked is not None, lang=lang)
    loaded = load_model(folder, hardware, by_language=model is None)
    return Recognizer(
        folder.manifest, loaded, kbs, lang=lang, types=asked, today=today, region=region
    )


def open_both(
    model: str | os.PathLike[str] | None,
    kb: KnowledgeChoice,
    *,
    has_types: bool = False,
    lang: str | None = None,
) -> tuple[ModelFolder, list[KnowledgeBase]]:
    """A whole model's folder, and the knowledge bases. Any model can use their kinds as types."""
    is_foreign = checked_lang(lang) != AUTO and not is_english(lang)
    folder = find_model(MULTILINGUAL if model is None and is_foreign else model)
    manifest = folder.manifest
    if manifest.stages[0].members[0].takes_spans:
        raise SpanloreError(f"{folder.path} is only a second stage. Name the whole model's folder.")
    kb = INCLUDED if kb is True and included_path(model) else kb
    kbs = open_knowledge(kb, "This model", is_needed=manifest.needs_knowledge)
    if kbs and not (has_types or manifest.needs_knowledge or manifest.reads_vectors):
        logger.warning(
            "This model has not learnt to use knowledge, so --kb makes no difference "
            "without --types."
        )
    return folder, kbs


def assemble(
    folder: ModelFolder,
    kbs: Sequence[KnowledgeBase],
    hardware: Hardware,
    *,
    types: TypesChoice | None = None,
) -> Recognizer:
    """The recogniser of an opened model and its knowledge."""
    return Recognizer(folder.manifest, load_model(folder, hardware), kbs, types=types)


def load_model(
    folder: ModelFolder, hardware: Hardware, *, by_language: bool = False
) -> Model | IncludedModels:
    """`by_language`, the folder is an included model's, and the other stands by for its texts."""

    def loaded(own: ModelFolder) -> Model:
        stages, takes_turns = load_stages(own, hardware)
        return Model(own.manifest, stages, takes_turns=takes_turns)

    def loader(path: Path) -> Callable[[], Model]:
        return lambda: first if path == folder.path else loaded(find_model(path))

    first = loaded(folder)
    if by_language:
        return IncludedModels(loader(STARTER), loader(MULTILINGUAL))
    return IncludedModels(None, loader(MULTILINGUAL)) if folder.path == MULTILINGUAL else first


def open_knowledge(kb: KnowledgeChoice, user: str, *, is_needed: bool) -> list[KnowledgeBase]:
    """The knowledge bases named, each once. `user` names the model or recipe, for messages.

    Knowledge `is_needed` for pasted contexts, which come from one knowledge base that has text.
    """
    named = [] if kb is None or isinstance(kb, bool) else kb
    paths = [named] if isinstance(named, str | os.PathLike) else named
    kbs = [KnowledgeBase.open(path) for path in dict.fromkeys(map(Path, paths))]
    if is_needed and not kbs:
        raise SpanloreError(
            f"{user} reads context from a knowledge base. Give one with --kb DIR (kb= in Python). "
            "To make one, run 'spanlore kb download en' and 'spanlore kb build dumps --output kb'."
        )
    if is_needed and (len(kbs) > 1 or kbs[0].pack):
        raise SpanloreError(
            f"{user} reads text from one knowledge folder, and a pack has no text. Give --kb one "
            "folder that 'spanlore kb build' wrote."
        )
    return kbs


def included_path(model: str | os.PathLike[str] | None) -> Path | None:
    """Where the included model of this name is. A user's model folder of that name comes first."""
    paths = {None: STARTER, STARTER.name: STARTER, MULTILINGUAL.name: MULTILINGUAL}
    name = None if model is None else os.fspath(model)
    is_users = name and any(Path(name, each).exists() for each in (MANIFEST, CHECKPOINT))
    return None if is_users else paths.get(name)


def find_model(model: str | os.PathLike[str] | None) -> ModelFolder:
    path = included_path(model) or Path(model or "")
    is_name = isinstance(model, str) and _REPOSITORY.fullmatch(model)
    # "runs/en" beside a folder "runs" is a mistyped path, and is not sent to the Hub.
    if is_name and not Path(path.parts[0]).exists():
        return _download(str(model))
    if not path.exists():
        raise SpanloreError(f"There is no model at {path}. Check the path.")
    return ModelFolder.open(path, _boundary(path))


def _boundary(folder: Path) -> Path:
    """How far a model's links may lead: its own folder, or for a snapshot, the Hub's cache."""
    snapshots = folder.resolve().parent
    is_snapshot = snapshots.name == "snapshots" and snapshots.parent.name.startswith("models--")
    return snapshots.parent.parent if is_snapshot else folder


def _download(name: str) -> ModelFolder:
    from huggingface_hub import hf_hub_download, snapshot_download

    repository, _, after = name.partition("@")
    revision = after or None
    try:
        # This fails early for a repository that is not ours.
        hf_hub_download(repository, MANIFEST, revision=revision)
        skipped = [f"{CHECKPOINT}/*"]
        path = Path(snapshot_download(repository, revision=revision, ignore_patterns=skipped))
    except Exception as error:  # The Hub client passes on the errors of its HTTP library.
        raise SpanloreError(
            f"{name} is neither a folder here nor a Spanlore model that the Hugging Face "
            f"Hub gives out ({first_line(error)}). Check the name."
        ) from error
    return ModelFolder.open(path, _boundary(path))


def load_stages(folder: ModelFolder, hardware: Hardware) -> tuple[list[Ensemble], bool]:
    """Every stage of the model, and whether some members must take turns in memory."""
    if hardware.fast and not all(each.has_exit for each in folder.manifest.members):
        raise SpanloreError("This model has no early exit. Leave out --fast (fast= in Python).")
    members = folder.manifest.members
    staying = _staying([_size(folder, member, hardware) for member in members], hardware)
    taggers = (
        load_tagger(folder, each, hardware, stays=at < staying) for at, each in enumerate(members)
    )
    stages = [
        Ensemble(list(islice(taggers, len(stage.members))), stage.combine)
        for stage in folder.manifest.stages
    ]
    if staying < len(members):
        logger.info("%d of %d members take turns in memory.", len(members) - staying, len(members))
    return stages, staying < len(members)


def load_tagger(folder: ModelFolder, member: Member, hardware: Hardware, *, stays: bool) -> Tagger:
    load: Callable[[], Backend] = partial(_backend, folder, member, hardware)
    loaded = load() if stays else None
    return Tagger(folder.inputs(member), member.make_head(), lambda: loaded or load())


def _staying(sizes: Sequence[int], hardware: Hardware) -> int:
    """How many stay loaded, leaving room for the largest of the others to come and go."""
    if len(sizes) == 1:
        return 1
    budget = _free(hardware.device) if hardware.memory is None else hardware.memory * 1e9
    fits = (
        n for n in range(len(sizes) + 1) if sum(sizes[:n]) + max(sizes[n:], default=0) <= budget
    )
    return len(sizes) if sum(sizes) <= budget else max(fits, default=0)


def _free(device: str) -> float:
    if device == "cpu":
        return _USABLE_SHARE * usable_memory()
    with needs_extra("train", "A GPU"):
        import torch

        from spanlore.networks.encoder import find_device
    return _USABLE_SHARE * torch.cuda.mem_get_info(find_device(device))[0]


def _size(folder: ModelFolder, member: Member, hardware: Hardware) -> int:
    if member.weights and not hardware.uses_graphs(member):
        return folder.size(member.weights)
    if member.graphs is None:
        raise folder.damaged("it has neither weights nor graphs")
    is_unpacked = member.graphs.precision != "float" and not hardware.uses_graphs(member)
    return sum(map(folder.size, member.graphs.files())) * (4 if is_unpacked else 1)


def _backend(folder: ModelFolder, member: Member, hardware: Hardware) -> Backend:
    if member.graphs and hardware.uses_graphs(member):
        return OnnxBackend(folder, member.graphs, hardware.threads, fast=hardware.fast)
    purpose = "A model that is not exported" if hardware.device == "cpu" else "A GPU"
    with needs_extra("train", purpose):
        import torch

        from spanlore.networks.encoder import find_device
        from spanlore.runtime.torch_backend import TorchBackend, load_network
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    target = find_device(hardware.device)
    return TorchBackend(load_network(folder, member).to(target), fast=hardware.fast)
