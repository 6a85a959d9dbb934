"""The vectors that follow an example's flat features and pools. Each is fitted on training texts.

A new one is a class with the methods of `FurtherView`, and a row in `FURTHER_VIEWS`.
"""

import hashlib
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence

from svmtk_bridge.conversion.further_views import dense, sparse
from svmtk_bridge.conversion.further_views.view import FurtherView, Subject
from svmtk_bridge.errors import InputError
from svmtk_bridge.identity import checksum_name
from svmtk_bridge.tasks import views

__all__ = ["FURTHER_VIEWS", "FurtherView", "Subject", "checksum", "packed", "unpacked"]

_MOST_BYTES = 1 << 24

FURTHER_VIEWS: Mapping[str, type[FurtherView]] = {
    views.WORDS: sparse.Words,
    views.CHARACTERS: sparse.Characters,
    views.TEXT_VECTOR: dense.TextVector,
    views.ATTENTION: dense.Attention,
    views.CONTEXT: sparse.RelationContext,
    views.SENTENCE: dense.SentenceVector,
    views.FIRST_TEXT: dense.FirstText,
    views.LOWER_LAYER: dense.LowerLayer,
}


def packed(fitted: Mapping[str, FurtherView]) -> dict[str, str]:
    """How notes hold what was fitted."""
    return {name: b64encode(zlib.compress(bytes(fitted[name]))).decode() for name in fitted}


def checksum(fitted: Mapping[str, FurtherView]) -> str | None:
    """None if there was nothing to fit, so that any conversion with these views is alike."""
    data = b"".join(map(bytes, fitted.values()))
    return checksum_name(hashlib.sha256(data).hexdigest()) if data else None


def unpacked(
    names: Sequence[str], texts: Mapping[str, str], expected: str | None, place: str
) -> dict[str, FurtherView]:
    """The inverse of `packed`, for a recipe with these views and this `checksum`."""
    problem = f"{place}: what was fitted for its views is missing or damaged; convert it again"
    try:
        fitted = {
            name: FURTHER_VIEWS[name].from_bytes(
                zlib.decompressobj().decompress(b64decode(texts[name]), _MOST_BYTES)
            )
            for name in names
        }
    except (KeyError, IndexError, OverflowError, ValueError, zlib.error) as error:
        raise InputError(problem) from error
    if checksum(fitted) != expected:
        raise InputError(problem)
    return fitted
