"""An output appears whole or not at all, and nothing outlives a command that was stopped."""

import os
import resource
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from svmtk_bridge import Example, InputError, write_examples
from svmtk_bridge.files import write_text
from tests.faults.commands import COMMANDS, invoke
from tests.solvers.svmlight.host import program

WRITING = [c for c in COMMANDS if "out" in c.split() and not c.startswith("export")]
MAIN = [sys.executable, "-c", "from svmtk_bridge.cli import main; main()"]
EARLIER = "svmtk-bridge model 1, an earlier one"
"""It begins as a model does, since train replaces nothing else."""
PATIENCE = 30
"""In seconds. The work that the tests interrupt takes many minutes."""

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or writes /dev/full")


def listing(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@contextmanager
def room_for(size):
    """Writing past this size fails, as on a full disk."""
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


@pytest.mark.parametrize("command", WRITING)
def test_a_full_disk_leaves_the_earlier_file(inputs, clean_outcomes, command):
    Path("out").write_text(EARLIER)
    before = listing()
    with room_for(len(clean_outcomes[command][1][0]) - 1):
        result = invoke(command.split())
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("Error: out: ")
    assert listing() == before


def test_a_full_disk_leaves_an_earlier_export(run, inputs):
    run("export", "plugin.model", "-o", "out")
    before = listing()
    with room_for(100):
        run("export", "plugin.model", "-o", "out", status=1)
    assert listing() == before


@linux
def test_a_full_device_is_an_error(run, inputs):
    assert (
        "No space" in run("predict", "tk.dat", "plugin.model", "-o", "/dev/full", status=1).stderr
    )


@linux
@pytest.mark.parametrize("command", ["--help", "predict tk.dat plugin.model", "show lat.dat"])
def test_standard_output_on_a_full_disk_is_one_message(inputs, monkeypatch, command):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(
            [*MAIN, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert (result.returncode, result.stderr) == (1, "Error: No space left on device\n")


@pytest.mark.parametrize("command", WRITING)
def test_no_input_is_overwritten(inputs, command):
    before = listing()
    words = command.split()
    beside = {"press.ann": "press.txt", "sample.apf.xml": "sample.sgm"}
    for name in filter(os.path.isfile, [*words, *(beside.get(word, "") for word in words)]):
        result = invoke([f"./{name}" if word == "out" else word for word in words])
        assert (result.exit_code, "also an input" in result.stderr) == (1, True), name
    assert listing() == before


def test_a_file_in_an_input_folder_is_not_overwritten(run, inputs):
    result = run("convert", "--from", "conllu", ".", "-o", "bank.conllu", status=1)
    assert "also an input" in result.stderr


def test_a_link_is_followed_and_permissions_are_kept():
    Path("real").write_text("earlier")
    Path("real").chmod(0o600)
    Path("link").symlink_to("real")
    with write_text("link") as stream:
        stream.write("new")
    assert Path("link").is_symlink()
    assert (Path("real").read_text(), stat.S_IMODE(Path("real").stat().st_mode)) == ("new", 0o600)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write any file")
def test_a_write_protected_file_stays():
    Path("out").touch(0o444)
    with pytest.raises(InputError, match="write-protected"):
        write_examples("out", [Example()])


def test_a_descriptor_is_appended_to():
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        write_examples(f"/dev/fd/{log.fileno()}", [Example(vectors=("1:1",), target=1)])
    assert Path("log").read_text() == "earlier\n+1 1:1\n"


@contextmanager
def started(*arguments):
    def default_signals():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    Path("tmp").mkdir()
    environment = {**os.environ, "TMPDIR": str(Path("tmp").absolute())}
    with subprocess.Popen(
        [*MAIN, *arguments], env=environment, stderr=subprocess.PIPE, preexec_fn=default_signals
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    for _ in range(PATIENCE * 50):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("waited in vain")


def status_of(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def cpu_seconds(pid):
    return sum(map(int, status_of(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def children(pid):
    others = (path.name for path in Path("/proc").glob("[0-9]*"))
    return [other for other in others if (status := status_of(other)) and status[1] == str(pid)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_half_way_through_writing(inputs, number):
    Path("out").write_text(EARLIER)
    os.mkfifo("pipe")
    with started("predict", "pipe", "host.model", "-o", "out") as process:
        with Path("pipe").open("w") as pipe:
            print("+1 |BT| (NP (D a)(N cow)) |ET|\n" * 12_000, file=pipe, flush=True)
            wait_for(lambda: any(path.stat().st_size for path in Path().glob(".svmtk-*")))
            process.send_signal(number)
        assert process.wait(PATIENCE) != 0
        assert b"Traceback" not in process.stderr.read()
    assert Path("out").read_text() == EARLIER
    assert number == signal.SIGKILL or not list(Path().glob(".svmtk-*"))


def chains(count, depth, seed):
    """Trees whose nodes all have one label and share no subtree, so that nothing is spared."""
    for number in range(count):
        tree = "(a " * depth + f"w{seed}.{number}" + ")" * depth
        yield Example((tree,), target=1 if number % 2 else -1)


@linux
@pytest.mark.parametrize(
    "command",
    ["gram norms.dat -k ptk -o out", "gram rows.dat -k ptk -o out", "train rows.dat out -k ptk"],
)
def test_ctrl_c_is_answered_during_kernel_work(command):
    write_examples("norms.dat", chains(1000, 1999, 0))
    write_examples("rows.dat", chains(4000, 60, 1))
    Path("out").write_text(EARLIER)
    with started(*command.split(), "--threads", "1") as process:
        wait_for(lambda: cpu_seconds(process.pid) > (2 if "train" in command else 1))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 1
        assert process.stderr.read().strip() == b"Aborted!"
    assert Path("out").read_text() == EARLIER
    assert not list(Path().glob(".svmtk-*"))


@linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_svm_learn_ends_with_the_command(number):
    program("svm_learn")
    write_examples("x.dat", chains(2000, 60, 0))
    Path("out").write_text(EARLIER)
    with started("train", "x.dat", "out", "--solver", "svmlight", "--threads", "1") as process:
        (child,) = wait_for(lambda: children(process.pid))
        wait_for(lambda: cpu_seconds(child) > 0.05)
        process.send_signal(number)
        assert process.wait(PATIENCE) != 0
    wait_for(lambda: (status_of(child) or "Z")[0] == "Z")
    assert Path("out").read_text() == EARLIER
    assert number == signal.SIGKILL or not list(Path("tmp").iterdir())


def test_a_dash_is_not_taken_for_a_file_name(run, formats, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = (formats / "model" / "v1.dat", formats / "model" / "v1.model")
    assert "/dev/stdout" in run("predict", *files, "-o", "-", status=1).stderr
    assert not (tmp_path / "-").exists()
