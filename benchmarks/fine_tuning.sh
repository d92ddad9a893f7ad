#!/bin/sh
# 800 WNUT17 sentences, learnt from the starter and from its bare encoder with the same settings.
#
# sh benchmarks/fine_tuning.sh DATA/formats runs [OPTION OF TRAIN]...
set -eu
data=$1 runs=$2
shift 2

mkdir -p "$runs"
spanlore data convert "$data/wnut17_train.conll" --sample 800 --seed 1 --output "$runs/wnut.jsonl"

spanlore train "$runs/wnut.jsonl" --from starter --output "$runs/from-starter" --resume "$@"
spanlore train "$runs/wnut.jsonl" --recipe adapt --output "$runs/fresh" --resume "$@"
for model in from-starter fresh; do
    spanlore evaluate "$data/wnut17_dev.conll" --model "$runs/$model"
done
