#!/usr/bin/env bash
# Writes the frozen files of a release, with that release's commands on the PATH:
#
#   tests/release/freeze.sh 0.1.0
#
# Every later release must open them and predict alike. They are written once, and never change.
set -euo pipefail
cd "$(dirname "$0")"
mkdir "$1" && cd "$1"
formats=../../../formats
events=(--from timeml $formats/timeml/sample/tml --parses $formats/timeml/sample/conllu)
relations=(--from brat $formats/brat/sample/ann --parses $formats/brat/sample/conllu)

# freeze NAME "TRAINING DOCUMENTS" TEST_DOCUMENT OPTIONS_OF_CONVERT...
freeze() {
    mkdir "$1"
    tr ' ' '\n' <<<"$2" >"$1/train.txt"
    echo "$3" >"$1/test.txt"
    printf '%s\n' "${@:4}" >"$1/options.txt"
    svmtk-bridge convert "${@:4}" --only "$1/train.txt" -o "$1/train.dat"
    svmtk-bridge convert "${@:4}" --only "$1/test.txt" -o "$1/test.dat"
    svmtk-bridge convert "${@:4}" --only "$1/test.txt" -o "$1/test.tk.dat" --dialect tk
    svmtk-bridge train "$1/train.dat" "$1/model" -c 10
    svmtk-bridge predict "$1/test.dat" "$1/model" -o "$1/predictions.tsv"
    svmtk-bridge predict "$1/test.dat" "$1/model" -o "$1/predictions.txt"
    svmtk-bridge predict "$1/test.dat" "$1/model" -o "$1/predictions.jsonl"
    svmtk-bridge evaluate "$1/test.dat" "$1/model" --json >"$1/scores.json"
    svmtk-bridge explain "$1/test.dat" "$1/model" -n 2 --top 3 --json >"$1/explanation.json"
}

printf '%s\t%s\n' fire disaster storm disaster blaze disaster said speech told speech >classes.tsv
freeze events "fire storm" mine "${events[@]}" --classes types
freeze word-classes storm fire "${events[@]}" --word-classes classes.tsv
freeze relations "press banking mining" airlines "${relations[@]}"
freeze roles "press banking mining" airlines "${relations[@]}" --tree roles

svmtk-bridge label events/model $formats/timeml/sample/conllu/mine.conllu -o events/labelled.jsonl
svmtk-bridge label word-classes/model $formats/timeml/sample/conllu/fire.conllu \
    --word-classes classes.tsv -o word-classes/labelled.jsonl
for name in relations roles; do
    svmtk-bridge label $name/model "${relations[@]}" --only $name/test.txt -o $name/labelled.jsonl
done

svmtk-bridge export relations/model -o export

mkdir svmtk-learn svm_learn
svmtk-bridge convert "${events[@]}" --only word-classes/train.txt --dialect tk -o svmtk-learn/train.dat
svmtk-learn -v 0 -t 5 -F 3 -C + -c 10 svmtk-learn/train.dat svmtk-learn/model
svmtk-classify -v 0 events/test.tk.dat svmtk-learn/model svmtk-learn/predictions.txt
svm_learn -v 0 -t 4 -u ptk+linear -c 10 word-classes/train.dat svm_learn/model
svm_classify -v 0 word-classes/test.dat svm_learn/model svm_learn/predictions.txt

mkdir experiment
cat >experiment/plan.toml <<TOML
resamples = 100

[corpus]
format = "brat"
train.inputs = "../$formats/brat/sample/ann"
train.parses = "../$formats/brat/sample/conllu"
train.only = "../relations/train.txt"
test.inputs = "../$formats/brat/sample/ann"
test.parses = "../$formats/brat/sample/conllu"
test.only = "../relations/test.txt"

[tuning]
folds = 2

[[system]]
name = "Trees"
kernel = "path-dtk+linear"
grid.c = [0.01, 10]

[[system]]
name = "Linear"
solver = "liblinear"
TOML
scratch=$(mktemp -d)
svmtk-bridge experiment experiment/plan.toml -o "$scratch"
mv "$scratch/results.json" "$scratch/predictions" experiment
rm -r "$scratch"
