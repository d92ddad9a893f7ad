#!/bin/sh
# NLPeople and its two baselines on English, at a size for two cores. Run it again to resume.
#
# sh benchmarks/nlpeople.sh DATA/multiconer2 kb runs [OPTION OF TRAIN]...
set -eu
data=$1 kb=$2 runs=$3
shift 3

mkdir -p "$runs"
spanlore data convert "$data/en_train.conll" --sample 4000 --seed 1 --output "$runs/sample.jsonl"

train() {
    recipe=$1
    shift
    spanlore train "$runs/sample.jsonl" --dev "$data/en_dev.conll" --recipe "$recipe" \
        --output "$runs/$recipe" --resume --encoder sentence-transformers/all-MiniLM-L6-v2 \
        --set seeds=1 --set epochs=2 --set context_pieces=64 --set freeze_embeddings=true \
        --set learning_rate=2e-4 --set head_learning_rate=1.5e-3 "$@"
}

train nlpeople --kb "$kb" "$@"
train crf "$@"
train raner --kb "$kb" "$@"
