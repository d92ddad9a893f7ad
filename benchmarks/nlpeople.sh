#!/bin/sh
# NLPeople, its two baselines and knowledge as vectors, on English with a small encoder.
# Run it again to resume.
#
# sh benchmarks/nlpeople.sh DATA/multiconer2 kb runs [OPTION OF TRAIN]...
set -eu
data=$1 kb=$2 runs=$3
shift 3

# Every model has the starter's learning rates. None stops early, since dev is noisy until the
# rate has decayed.
train() {
    name=$1 recipe=$2
    shift 2
    spanlore train "$data/en_train.conll" --dev "$data/en_dev.conll" --recipe "$recipe" \
        --output "$runs/$name" --resume --encoder sentence-transformers/all-MiniLM-L6-v2 \
        --set seeds=1 --set epochs=10 --set patience=10 --set batch_size=32 --set warmup=0.04 \
        --set learning_rate=2e-4 --set head_learning_rate=1.5e-3 --set clip_norm=5 \
        --set freeze_embeddings=true --set mixed_precision=bf16 "$@"
}

train crf crf "$@"
# The others have neither augmentation nor weight decay, so this one goes without.
train vectors starter --kb "$kb" --set typos=0 --set entity_free=0 --set fragments=0 \
    --set resplit=0 --set punctuate=0 --set weight_decay=0 "$@"
# With pasted context, dropout of attention weights would take about half of a CPU's time.
train raner raner --kb "$kb" --set attention_dropout=false "$@"

two_stages() {
    name=$1
    shift
    train "$name" nlpeople --kb "$kb" --set attention_dropout=false \
        --set spans.context=combined --set spans.context_pieces=192 \
        --set types.paragraph_words=35 "$@"
}

two_stages nlpeople --set types.context=titles,links,paragraphs "$@"
two_stages aliases --set types.context=paragraphs --set types.aliases=true "$@"
