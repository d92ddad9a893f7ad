#!/bin/sh
# CLaC's two heads with and without <s> and </s>, at a size for two cores. Run it again to resume.
#
# sh benchmarks/clac_heads.sh DATA/multiconer2 runs [OPTION OF TRAIN]...
set -eu
data=$1 runs=$2
shift 2

mkdir -p "$runs"
spanlore data convert "$data/en_train.conll" --sample 4000 --seed 1 --output "$runs/sample.jsonl"

for recipe in clac-span clac-sequence; do
    for variant in B B+E; do
        echo "$recipe, variant $variant"
        spanlore train "$runs/sample.jsonl" --dev "$data/en_dev.conll" --recipe "$recipe" \
            --output "$runs/$recipe-$variant" --resume --set variant="$variant" \
            --encoder sentence-transformers/all-MiniLM-L6-v2 --set freeze_embeddings=true \
            --set epochs=3 --set learning_rate=1e-4 --set head_learning_rate=1e-3 \
            --set export=none "$@"
    done
done
