"""Which of a file's examples the user means."""

from collections.abc import Mapping, Sequence

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.example import QUOTES


def matching(
    examples: Sequence[Example], number: int | None, where: Mapping[str, str], source: str
) -> list[int]:
    """The numbers, from 1, of the examples that fit. `text` also stands for either argument."""
    if number is not None and not 1 <= number <= len(examples):
        raise InputError(f"{source}: there is no example {number}; it has {len(examples):,}")
    numbers = range(1, len(examples) + 1) if number is None else [number]
    found = [n for n in numbers if not where or _fits(examples[n - 1].info, where)]
    if not found:
        keys = dict.fromkeys(key for example in examples for key in example.info)
        wanted = " and ".join(f"{key}={value}" for key, value in where.items())
        hint = (
            f"the keys are {', '.join(keys)}" if keys else f"choose one with {parameter('example')}"
        )
        subject = "no example has" if number is None else f"example {number} does not have"
        raise InputError(f"{source}: {subject} {wanted}; {hint}")
    return found


def _fits(info: Mapping[str, str], where: Mapping[str, str]) -> bool:
    return all(
        value in map(info.get, QUOTES if key == "text" else (key,)) for key, value in where.items()
    )
