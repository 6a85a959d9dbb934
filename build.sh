#!/usr/bin/env bash
# Makes .venv/, installs the package there, and builds SVM-light with the kernel plugin.
#
#   ./build.sh                 just that
#   ./build.sh demo            then converts, trains and evaluates a small sample
#   ./build.sh test [ARGS...]  then runs the tests, with the extras; ARGS go to pytest
#
# PYTHON names the interpreter (3.11 or later), and SVMLIGHT_SOURCE a folder or tarball of
# SVM-light 6.02 to use in place of the download.
set -euo pipefail
cd "$(dirname "$0")"
bin=$PWD/.venv/bin

fail() {
    echo "build.sh: $*" >&2
    exit 1
}

# A step is repeated only when what it was made from has changed, or has moved.
fingerprint() {
    {
        pwd
        find plugin_c -type f \( -name '*.[ch]' -o -name '*.py' \) | LC_ALL=C sort | xargs cat
        cat pyproject.toml setup.py
    } | cksum
}
is_current() { [ "$(cat ".venv/$1.stamp" 2>/dev/null)" = "$(fingerprint)" ]; }
mark_current() { fingerprint >".venv/$1.stamp"; }

install_package() {
    local python=${PYTHON:-python3}
    if ! "$bin/pip" --version >/dev/null 2>&1; then
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
            fail "Python 3.11 or later is needed; name one with PYTHON=..."
        "$python" -m venv --clear .venv
    fi
    if ! is_current "$1" || [ ! -e svmtk_bridge/_svmtk.abi3.so ]; then
        echo "Installing svmtk-bridge into .venv/ ..."
        "$bin/pip" install --quiet --disable-pip-version-check --editable "$2"
        # pip does this for any other installation. It halves the start of every command.
        "$bin/python" -m compileall -q svmtk_bridge
        mark_current core
        mark_current "$1"
    fi
}

build_svmlight() {
    if is_current svmlight && [ -x "$bin/svm_learn" ]; then
        return
    elif "$bin/svmtk-bridge" build-svmlight ${SVMLIGHT_SOURCE:+--source "$SVMLIGHT_SOURCE"}; then
        mark_current svmlight
    elif [ "${CI:-}" = true ]; then
        fail "SVM-light could not be built"
    else
        echo "SVM-light could not be built. All else works, on the embedded solver." >&2
    fi
}

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

demo() {
    local sample=formats/timeml/sample out=build/demo part
    PATH=$bin:$PATH
    mkdir -p $out
    echo
    echo "Event detection on a sample: twelve short, invented, model-labelled news items."
    echo "Its scores show that the programs work, and no more; docs/results.md has real ones."
    for part in train test; do
        show svmtk-bridge convert --from timeml $sample/tml --parses $sample/conllu \
            --only $sample/$part.txt -o $out/$part.dat
    done
    show svmtk-bridge train $out/train.dat $out/events.model -k ptk+linear -c 1 -j 2
    show svmtk-bridge evaluate $out/test.dat $out/events.model
    if is_current svmlight; then
        printf '\nThe same files and kernel in stock SVM-light:\n'
        show svm_learn -v 0 -t 4 -u ptk+linear -c 1 -j 2 $out/train.dat $out/svmlight.model
        show svm_classify -v 1 $out/test.dat $out/svmlight.model $out/decisions.txt
    fi
    printf '\nTo run these commands yourself: source .venv/bin/activate\n'
}

case "${1:-}" in
    "" | demo) install_package core . ;;
    test) install_package dev '.[dev]' ;;
    *) fail "usage: ./build.sh [demo | test [ARGS...]]" ;;
esac
build_svmlight
case "${1:-}" in
    demo) demo ;;
    test) PATH=$bin:$PATH exec "$bin/python" -m pytest "${@:2}" ;;
    *) echo "Ready. To put the commands on your PATH: source .venv/bin/activate" ;;
esac
