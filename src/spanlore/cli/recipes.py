"""`spanlore recipes`."""

from typing import Annotated

from typer import Argument

from spanlore.cli import options


def recipes(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", show_default=False)] = None,
    settings: options.Settings = None,
) -> None:
    """List the recipes, or print all settings of one as TOML to start your own from."""
    import tomli_w

    from spanlore.training.recipe_files import load_system, parse_settings, recipe_names

    if name is None:
        for each in recipe_names():
            print(f"{each:<15}{load_system(each).first.description}")
    else:
        print(tomli_w.dumps(load_system(name, parse_settings(settings or [])).table()), end="")
