"""What a recipe file stands for: the settings of every member of every stage."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.training.recipe import Recipe, checked_recipe

SPANS, TYPES, ONLY = "spans", "types", ""
OF_THE_RUN = ("lowercase", "multilingual", "dev_share", "allow_unseen_types", "export", "folds")
_OF_THE_PLAN = ("head", "context", "seeds", "combine", "variant")

Table = dict[str, Any]


@dataclass(frozen=True)
class System:
    """Each stage's recipes, one for each context, and the values that `tune` tries."""

    stages: Mapping[str, list[Recipe]]
    grid: Mapping[str, list[Any]]

    @property
    def recipes(self) -> list[Recipe]:
        return [recipe for stage in self.stages.values() for recipe in stage]

    @property
    def first(self) -> Recipe:
        """It speaks for the settings that are the same in a whole run."""
        return self.recipes[0]

    @property
    def is_one_member(self) -> bool:
        return sum(recipe.seeds for recipe in self.recipes) == 1

    def without_vectors(self) -> "System":
        """For a run with no knowledge, in which only `none` and `vectors` can be contexts."""
        stages = {
            name: [recipes[0].model_copy(update={"context": "none"})]
            for name, recipes in self.stages.items()
        }
        return System(stages, self.grid)

    def points(self, recipe: Recipe) -> list[Recipe]:
        """The recipe with each combination of the grid's values."""
        if not self.grid:
            raise SpanloreError(
                "The recipe has no grid. Give it one, such as --set grid.learning_rate=1e-5,2e-5."
            )
        if fixed := sorted(self.grid.keys() & {*OF_THE_RUN, *_OF_THE_PLAN}):
            raise SpanloreError(f"The grid cannot vary {fixed[0]}. Tune once for each value.")
        points = (dict(zip(self.grid, each, strict=True)) for each in product(*self.grid.values()))
        try:
            return [checked_recipe(recipe.table() | point) for point in points]
        except ValueError as error:
            raise SpanloreError(f"In the grid, {error}") from None

    def table(self, *, public: bool = False) -> Table:
        """Every setting as a recipe file has it, each said once for all members that share it."""
        stages: dict[str, Table] = {}
        for name, recipes in self.stages.items():
            tables = {each.context: each.table(public=public) for each in recipes}
            contexts = [table.pop("context") for table in tables.values()]
            stages[name] = _hoisted(tables) | {"context": contexts if contexts[1:] else contexts[0]}
        return (stages.get(ONLY) or _hoisted(stages)) | ({"grid": self.grid} if self.grid else {})


def plain_keys(tables: Iterable[Table]) -> Table:
    """Their keys that are not tables themselves. A later table overrides an earlier one."""
    return {k: v for table in tables for k, v in table.items() if not isinstance(v, dict)}


def _hoisted(tables: Mapping[Any, Table]) -> Table:
    """The keys that are equal in all tables, and then the tables with what is left of them."""
    first, *others = tables.values()
    shared = {
        key: value
        for key, value in plain_keys([first]).items()
        if all(other.get(key) == value for other in others)
    }
    rests = ({k: v for k, v in table.items() if k not in shared} for table in tables.values())
    return shared | {name: rest for name, rest in zip(tables, rests, strict=True) if rest}
