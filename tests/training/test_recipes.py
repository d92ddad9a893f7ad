import pytest
from support.toy import load_recipe

from spanlore import SpanloreError
from spanlore.training.optimization import rate_factor
from spanlore.training.recipe import Recipe
from spanlore.training.recipe_files import load_system, parse_settings, recipe_names


@pytest.mark.parametrize("name", ["clac-sequence", "clac-span"])
@pytest.mark.parametrize(
    ("variant", "batch_size", "special_tokens"),
    [("S", 1, False), ("B", 4, False), ("B+E", 4, True), (None, 4, True)],
)
def test_clac_is_as_published(name, variant, batch_size, special_tokens):
    recipe = load_recipe(name, {"variant": variant} if variant else {})
    assert (recipe.head, recipe.batch_size, recipe.special_tokens) == (
        name,
        batch_size,
        special_tokens,
    )
    assert (recipe.encoder, recipe.epochs) == ("FacebookAI/xlm-roberta-large", 10)
    assert [recipe.learning_rate * rate_factor(recipe, at) for at in (0, 0.9)] == [1e-5, 1e-5]
    assert not any((recipe.weight_decay, recipe.clip_norm, recipe.entity_free, recipe.punctuate))


def test_the_rate_warms_up_and_decays():
    recipe = load_recipe("fast", {"warmup": 0.2})
    assert [rate_factor(recipe, at) for at in (0.1, 0.2, 0.6, 1)] == pytest.approx([0.5, 1, 0.5, 0])


def test_settings_from_the_command_line_are_converted():
    recipe = load_recipe("fast", parse_settings(["epochs=2", "lowercase=false", "warmup = 1e-2"]))
    assert (recipe.epochs, recipe.lowercase, recipe.warmup) == (2, False, 0.01)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("epoch=2", "Did you mean epochs"),
        ("epochs=0", "epochs cannot be '0'"),
        ("learning_rate=nan", "learning_rate cannot be"),
        ("variant=S", "no variant 'S'"),
        ("epochs", "KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_named(setting, message):
    with pytest.raises(SpanloreError, match=message):
        load_recipe("fast", parse_settings([setting]))


@pytest.mark.parametrize("name", recipe_names())
def test_a_printed_recipe_is_a_recipe(cli, file, name):
    assert name in cli("recipes").out
    saved = file("mine.toml", "\ufeff" + cli("recipes", name).out.replace("\n", "\r\n"))
    assert load_system(saved).table() == load_system(name).table()


def test_the_docs_explain_every_setting(request):
    page = (request.config.rootpath / "docs" / "recipes.md").read_text(encoding="utf-8")
    assert [key for key in Recipe.model_fields if f"`{key}`" not in page] == []


def test_nlpeople_is_as_published():
    system = load_system("nlpeople")
    assert {name: [each.context for each in own] for name, own in system.stages.items()} == {
        "spans": ["titles", "links", "combined"],
        "types": ["titles", "links", "paragraphs", "infobox"],
    }
    assert {
        (each.seeds, each.epochs, each.learning_rate, each.batch_size, each.warmup, each.schedule)
        for each in system.recipes
    } == {(5, 5, 2e-5, 16, 0, "linear")}
    assert len(system.points(system.first)) == 4


def test_a_plain_key_reaches_every_stage_and_a_dotted_one_less(cli, file):
    dotted = {"types.epochs": 3, "types.links.epochs": 2}
    assert [r.epochs for r in load_system("nlpeople", dotted).recipes] == [5, 5, 5, 3, 2, 3, 3]
    saved = file("mine.toml", cli("recipes", "nlpeople", "--set", "types.links.epochs=2").out)
    assert [r.epochs for r in load_system(saved).recipes] == [5, 5, 5, 5, 2, 5, 5]
    assert {r.epochs for r in load_system(saved, {"epochs": 1}).recipes} == {1}
    assert list(load_system(saved, {"batch_size": 8}).grid) == ["learning_rate"]


@pytest.mark.parametrize(
    ("recipe", "setting", "message"),
    [
        ("nlpeople", "type.epochs=1", "no stage type"),
        ("nlpeople", "types.epoch=1", "Did you mean epochs"),
        ("nlpeople", "types=1", "is a table"),
        ("nlpeople", "types.head=crf", "does not fit the types stage"),
        ("nlpeople", "types.context=wiki", "context cannot be 'wiki'"),
        ("nlpeople", "spans.export=none", "same for a whole run"),
        ("nlpeople", "folds=1", "2 or more"),
        ("fast", "spans.epochs=1", "no stage or context spans"),
        ("fast", "head=nlpeople-types", "does not fit"),
    ],
)
def test_a_wrong_setting_for_a_stage_is_named(recipe, setting, message):
    with pytest.raises(SpanloreError, match=message):
        load_system(recipe, parse_settings([setting]))
