"""All that a user waits for: from SemEval's raw text to a tuned model, with an encoder."""

import os
from pathlib import Path
from unittest import mock

from benchmarks.bench import Bench
from benchmarks.measuring import Usage
from benchmarks.tables import print_table


def run(bench: Bench) -> None:
    corpus: list[str | Path] = ["--from", "semeval", bench.data / "semeval2010" / "TRAIN_FILE.TXT"]
    encoding = ["--parses", "job.conllu", "--vectors", "FacebookAI/roberta-base"]
    commands: dict[str, list[str | Path]] = {
        "Parsing": ["parse", *corpus, "--parser", "en_core_web_md", "-o", "job.conllu"],
        "Encoding and converting": ["convert", *corpus, *encoding, "-o", "job.dat"],
        "Tuning and training": ["train", "job.dat", "job.model"],
    }
    with mock.patch.dict(os.environ, SVMTK_CACHE=str(bench.work / "job-cache")):
        usages = [bench.run("svmtk-bridge", *command) for command in commands.values()]
    whole = Usage(
        seconds=sum(each.seconds for each in usages),
        peak=max(each.peak for each in usages),
        cpu_seconds=sum(each.cpu_seconds for each in usages),
    )
    print_table(
        "From SemEval's 8,000 raw sentences to a tuned model",
        [*commands, "The whole job"],
        [[str(each) for each in (*usages, whole)]],
    )
