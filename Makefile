PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-all format pack starter multilingual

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

# The rest makes the included pack and models again. DATA is the folder that docs/benchmarks.md
# describes, and WORDNET is WordNet's database. A run that was stopped goes on where it was.
DATA ?= data
WORDNET ?= /usr/share/wordnet
KB := runs/pack-kb

$(KB): | .venv/base-installed
	$(BIN)/python starter-data/wikidata_items.py $(DATA)/wikidata/fb15k237-entities.json.xz \
		runs/wikidata.jsonl
	$(BIN)/spanlore kb build $(DATA)/knowledge $(DATA)/articles runs/wikidata.jsonl --output $@

PACK_CREDITS := Facts from Wikipedia and DBpedia (CC BY-SA), Wikidata (CC0), WordNet 3.0 (Princeton \
University), the Open Multilingual Wordnet (CC BY-SA, Unicode) and GeoNames (CC BY 4.0). This pack \
is under CC BY-SA 4.0. The README.md beside it has the full credits.

pack: | $(KB)
	$(BIN)/spanlore kb pack $(KB) --output src/spanlore/included/knowledge.pack \
		--max-size 30MB --merges runs/merges.csv --credits '$(PACK_CREDITS)'

OF_MENTIONS := on sentences, links and names from Wikipedia (CC BY-SA), typed with WordNet 3.0 \
(Princeton University); on names from GeoNames (CC BY 4.0); on SNIPS (Coucke et al. 2018, CC0), the \
training set of WNUT17 (Derczynski et al. 2017, CC BY 4.0) and GUM (Zeldes 2017, CC BY and CC BY-SA); \
and on queries and phrases that were model-written and model-labelled for Spanlore.
MENTIONS = $(BIN)/spanlore data mentions $(DATA)/articles/enwiki-articles.tar.xz \
	$(DATA)/knowledge/enwiki-leads.xml.bz2 --kb $(KB) --wordnet $(WORDNET) \
	--templates starter-data/queries --labels starter-data/labels.toml \
	$(foreach set,snips multiconer wnut17 gum,--labelled runs/spelt/$(set).jsonl) \
	--exclude runs/spelt/scored.jsonl --output $@

runs/spelt/scored.jsonl: | .venv/base-installed
	$(BIN)/python starter-data/spelt_out.py $(DATA) runs/spelt

runs/mentions.jsonl: runs/spelt/scored.jsonl | $(KB)
	$(MENTIONS)

STARTER_CREDITS := Trained on the English training set of MultiCoNER II (Fetahu, Chen, Kar, Rokhlenko \
and Malmasi 2023, CC BY 4.0); $(OF_MENTIONS) The encoder is fine-tuned from all-MiniLM-L6-v2 by \
Sentence Transformers, Apache 2.0.
TRAIN_ENGLISH = $(BIN)/spanlore train $(DATA)/multiconer2/en_train.conll starter-data/everyday.jsonl \
	--kb $(KB) --resume

starter: .venv/dev-installed runs/mentions.jsonl
	$(TRAIN_ENGLISH) --recipe starter --output runs/fixed-types
	$(TRAIN_ENGLISH) --recipe open --from runs/fixed-types --set mentions=runs/mentions.jsonl \
		--set 'credits=$(STARTER_CREDITS)' --output runs/starter
	$(BIN)/spanlore export runs/starter --precision static --output src/spanlore/starter

MULTI := runs/twelve
TRAIN ?= $(BIN)/spanlore train
MULTILINGUAL_CREDITS := Trained on the training sets of MultiCoNER II (Fetahu, Chen, Kar, Rokhlenko \
and Malmasi 2023, CC BY 4.0), GermEval 2014 (Benikova et al. 2014, CC BY 4.0) and Universal NER \
(Mayhew et al. 2024, CC BY-SA 4.0); on names from the Open Multilingual Wordnet (CC BY-SA); on \
model-written and model-labelled sentences in six languages; $(OF_MENTIONS) The encoder is fine-tuned \
from paraphrase-multilingual-MiniLM-L12-v2 by Sentence Transformers, Apache 2.0. Its vocabulary was \
chosen with wordfreq (Speer 2022, CC BY-SA 4.0).

$(MULTI)/prose.jsonl: | .venv/base-installed
	$(BIN)/python starter-data/multilingual/data.py $(DATA) $(MULTI) --wordnet $(WORDNET)

$(MULTI)/multilingual-minilm: $(MULTI)/prose.jsonl | .venv/dev-installed
	$(BIN)/python starter-data/multilingual/encoder.py $@ $(MULTI)/train/*.jsonl

$(MULTI)/mentions.jsonl: runs/spelt/scored.jsonl $(MULTI)/prose.jsonl | $(KB)
	$(MENTIONS) --sentences 35000 --queries 45000 --exclude $(MULTI)/scored.jsonl \
		--labelled $(MULTI)/typed.jsonl --labelled $(MULTI)/prose.jsonl

TRAIN_TWELVE = $(TRAIN) $(MULTI)/train/*.jsonl starter-data/everyday.jsonl --recipe multilingual \
	--dev $(MULTI)/held-out.jsonl --kb $(KB) --set mentions=$(MULTI)/mentions.jsonl --resume \
	--set 'credits=$(MULTILINGUAL_CREDITS)'

multilingual: .venv/dev-installed $(MULTI)/multilingual-minilm $(MULTI)/mentions.jsonl
	$(TRAIN_TWELVE) --encoder $(MULTI)/multilingual-minilm --output runs/multilingual-first
	$(TRAIN_TWELVE) --from runs/multilingual-first --set seed=2 --set learning_rate=1.6e-4 \
		--set head_learning_rate=1e-3 --output runs/multilingual-second
	$(TRAIN_TWELVE) --from runs/multilingual-second --set seed=3 --set learning_rate=1.2e-4 \
		--set head_learning_rate=8e-4 --output runs/multilingual
	$(BIN)/spanlore export runs/multilingual --precision static --output src/spanlore/multilingual

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/base-installed
