PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-all format starter pack mentions open

demo: .venv/base-installed
	@$(BIN)/spanlore tag --input examples/sentences.txt --format table
	@$(BIN)/spanlore kb build examples/catalogue.csv --output runs/demo-kb > /dev/null
	@printf '\nWith examples/catalogue.csv as well:\n'
	@$(BIN)/spanlore tag --kb runs/demo-kb --kb builtin --format table "a cagoule for lisbon"

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -m "not slow" --numprocesses auto --dist loadfile

# The slow tests start browsers, clusters and processes of their own, so they run one at a time.
test-all: test
	$(BIN)/pytest -m slow

format: .venv/dev-installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Trains the bundled model again. DATA is the folder that `spanlore data download en` fills,
# and KB a knowledge base of the English Wikipedia.
DATA ?= data
KB ?= kb
RUN ?= runs/starter
CREDITS := Trained on the English training set of MultiCoNER II (Fetahu, Chen, Kar, Rokhlenko and \
Malmasi, "MultiCoNER v2", Findings of EMNLP 2023), CC BY 4.0, and on everyday phrases with no \
entity, model-written and model-labelled for Spanlore. It learnt to read entries from Wikipedia \
and DBpedia (CC BY-SA), WordNet and GeoNames (CC BY 4.0), and holds none of them. The encoder is fine-tuned from \
all-MiniLM-L6-v2 by Sentence Transformers, Apache 2.0.

starter: .venv/dev-installed
	$(BIN)/spanlore train $(DATA)/en_train.conll starter-data/everyday.jsonl --recipe starter \
		--kb $(KB) --output $(RUN) --resume --set 'credits=$(CREDITS)'
	$(BIN)/spanlore export $(RUN) --output src/spanlore/starter

# Makes the included pack again. DATA is the folder that docs/benchmarks.md describes.
PACK_CREDITS := Facts from Wikipedia and DBpedia (CC BY-SA), Wikidata (CC0), WordNet 3.0 (Princeton \
University), the Open Multilingual Wordnet (CC BY-SA, Unicode) and GeoNames (CC BY 4.0). This pack \
is under CC BY-SA 4.0. The README.md beside it has the full credits.

pack: .venv/base-installed
	$(BIN)/python starter-data/wikidata_items.py $(DATA)/wikidata/fb15k237-entities.json.xz \
		runs/wikidata.jsonl
	$(BIN)/spanlore kb build $(DATA)/knowledge $(DATA)/articles runs/wikidata.jsonl --output runs/pack-kb
	$(BIN)/spanlore kb pack runs/pack-kb --output src/spanlore/included/knowledge.pack \
		--max-size 30MB --merges runs/merges.csv --credits '$(PACK_CREDITS)'

# Makes the mentions, and trains a model that types by name. DATA is as for the pack, whose
# knowledge folder both need.
WORDNET ?= /usr/share/wordnet
OPEN_CREDITS := Trained on the English training set of MultiCoNER II (Fetahu, Chen, Kar, Rokhlenko and \
Malmasi 2023, CC BY 4.0); on sentences, links and names from Wikipedia (CC BY-SA), typed with WordNet \
3.0 (Princeton University); on names from GeoNames (CC BY 4.0); on SNIPS (Coucke et al. 2018, CC0), \
the training set of WNUT17 (Derczynski et al. 2017, CC BY 4.0) and GUM (Zeldes 2017, CC BY and \
CC BY-SA); and on queries and phrases that were model-written and model-labelled for Spanlore. The \
encoder is fine-tuned from all-MiniLM-L6-v2 by Sentence Transformers, Apache 2.0.
TRAIN_OPEN = $(BIN)/spanlore train $(DATA)/multiconer2/en_train.conll starter-data/everyday.jsonl \
	--recipe open --resume --set mentions=runs/mentions.jsonl --set mixed_precision=bf16

mentions: .venv/base-installed
	$(BIN)/python starter-data/spelt_out.py $(DATA) runs/spelt
	$(BIN)/spanlore data mentions $(DATA)/articles/enwiki-articles.tar.xz \
		$(DATA)/knowledge/enwiki-leads.xml.bz2 --kb runs/pack-kb --wordnet $(WORDNET) \
		--templates starter-data/queries --labels starter-data/labels.toml \
		$(foreach set,snips multiconer wnut17 gum,--labelled runs/spelt/$(set).jsonl) \
		--exclude runs/spelt/scored.jsonl --output runs/mentions.jsonl

open: .venv/dev-installed
	$(TRAIN_OPEN) --output runs/open-first --set epochs=1 --set mention_sentences=130000
	$(TRAIN_OPEN) --output runs/open --from runs/open-first --kb runs/pack-kb \
		--set 'credits=$(OPEN_CREDITS)'

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/base-installed
