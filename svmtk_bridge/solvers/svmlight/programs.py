"""Finding the programs that were built with the plugin, and running them as children."""

import ctypes
import os
import shlex
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from svmtk_bridge.errors import ToolError

PLUGIN_MARK = b"svmtk-bridge plugin"
_PR_SET_PDEATHSIG = 1


def scripts_folder() -> Path:
    """Where this Python environment keeps its commands, `svmtk-bridge` among them."""
    user = sysconfig.get_preferred_scheme("user")
    if Path(__file__).is_relative_to(sysconfig.get_path("platlib", user)):
        return Path(sysconfig.get_path("scripts", user))
    return Path(sysconfig.get_path("scripts"))


def has_plugin(program: Path) -> bool:
    """Whether a program was built with our kernel. Stock `-t 4` is the constant 1, unannounced."""
    return PLUGIN_MARK in program.read_bytes()


def find_program(name: str) -> Path:
    """The `svm_learn` or `svm_classify` with the plugin, in this environment or on the PATH."""
    candidates = [Path(folder, name) for folder in (str(scripts_folder()), *os.get_exec_path())]
    present = [path for path in candidates if path.is_file() and os.access(path, os.R_OK | os.X_OK)]
    for path in present:
        if has_plugin(path):
            return path.absolute()
    found = f"{present[0]} was built without the kernel plugin" if present else f"found no {name}"
    raise ToolError(
        f"this needs SVM-light, and {found}; build it with: svmtk-bridge build-svmlight"
    )


def _die_with_parent() -> Callable[[], object] | None:
    """What a child calls so that it ends even if we get SIGKILL.

    Away from Linux, SIGPIPE ends it when it next prints its progress.
    """
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def run(
    command: Sequence[str],
    folder: Path,
    *,
    creates: str | None = None,
    environment: Mapping[str, str] | None = None,
    listener: Callable[[str], None] | None = None,
) -> str:
    """Run a program in `folder` and return what it printed, which `listener` hears as it comes.

    SVM-light answers a bad option by waiting for a key and exiting with status 0. So a program
    gets no input, and has failed unless it leaves the file that it `creates`.
    """
    pieces = []
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=_die_with_parent(),
    ) as child:
        assert child.stdout is not None
        try:
            while piece := os.read(child.stdout.fileno(), 1 << 16):
                pieces.append(piece)
                if listener:
                    listener(piece.decode(errors="replace"))
        except BaseException:
            child.kill()
            child.wait()
            raise
    output = b"".join(pieces).decode(errors="replace")
    if child.returncode or (creates and not (folder / creates).is_file()):
        raise ToolError(
            f"{Path(command[0]).name} {_ending(child.returncode)}\n"
            f"command: {shlex.join(command)}\n{_complaint(output)}"
        )
    return output


def _ending(status: int) -> str:
    if status == -signal.SIGKILL:
        return "was killed, perhaps for lack of memory"
    if status < 0:
        return f"died ({signal.strsignal(-status)})"
    return f"failed with status {status}" if status else "stopped without a result"


def _complaint(output: str) -> str:
    """The last lines of the output, before the help text that SVM-light appends."""
    message = output.partition("\n(more)\n")[0].partition("\nSVM-light V")[0]
    lines = message.strip().splitlines()[-12:]
    return "\n".join(line if len(line) < 400 else f"{line[:100]} … {line[-300:]}" for line in lines)
