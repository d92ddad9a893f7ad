"""`spanlore recipes`."""

import json
from typing import Annotated

from typer import Argument

from spanlore.cli import options


def recipes(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", show_default=False)] = None,
    settings: options.Settings = None,
) -> None:
    """List the recipes, or print all settings of one as TOML to start your own from."""
    from spanlore.training.recipe import load_recipe, parse_settings, recipe_names

    if name is None:
        for each in recipe_names():
            print(f"{each:<15}{load_recipe(each).description}")
        return
    recipe = load_recipe(name, parse_settings(settings or []))
    for key, value in recipe.model_dump(exclude={"variant"}).items():
        print(f"# {key} =" if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}")
