"""One pass of an encoder over texts: from their pieces' states to vectors of words and mentions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svmtk_bridge.vectors.encoder_files import Tensor
from svmtk_bridge.vectors.network import Network
from svmtk_bridge.vectors.pieces import Text, Window
from svmtk_bridge.vectors.words import unit

_BATCH_PIECES = 512
_BATCH_PIECES_OF_ONE_THREAD = 1024


@dataclass(frozen=True)
class Reading:
    """What an encoder makes of a text."""

    words: Tensor
    """Words by dimensions, of unit length."""
    lower: Tensor
    """The same in the layer half as high."""
    text: Tensor
    """The highest layer's vector of the whole text, of unit length."""
    attention: Tensor
    """Mentions by the mentions that they attend to, by each layer's heads in turn."""


@dataclass(frozen=True)
class _Job:
    """A window of a text."""

    text: Text
    window: Window


Batch = Sequence[_Job]


@dataclass(frozen=True)
class Part:
    """What one window adds to the reading of its text."""

    first_word: int
    word_sums: Tensor
    """The chosen layer and the lower one, by words, by dimensions."""
    text_sum: Tensor
    mentions: list[int]
    """The mentions that the window holds, by their places among the text's."""
    attention: Tensor
    """Between those mentions."""


def read(
    windows: dict[Text, list[Window]],
    threads: int,
    run_batches: Callable[[Sequence[Batch]], Iterable[list[Part]]],
) -> Iterator[dict[Text, Reading]]:
    """The texts' readings, some at a time, as they are finished.

    Parameters
    ----------
    windows : Each text's windows.
    threads : How many batches this machine would run at once. It decides their size.
    run_batches : Gives the result of `run_batch` for each batch, in order.
    """
    most = _BATCH_PIECES_OF_ONE_THREAD if threads == 1 else _BATCH_PIECES
    batches = _batches(windows, most)
    parts: dict[Text, list[Part]] = defaultdict(list)
    for batch, result in zip(batches, run_batches(batches), strict=True):
        finished = {}
        for job, part in zip(batch, result, strict=True):
            parts[job.text].append(part)
            if len(parts[job.text]) == len(windows[job.text]):
                finished[job.text] = _joined(job.text, parts.pop(job.text))
        yield finished


def _batches(windows: dict[Text, list[Window]], most_pieces: int) -> list[list[_Job]]:
    """Only windows of one length share a batch, so there is no padding to compute or to mask."""
    by_length = defaultdict(list)
    for text, its_windows in windows.items():
        for window in its_windows:
            by_length[len(window.ids)].append(_Job(text, window))
    batches = []
    for length, jobs in sorted(by_length.items(), reverse=True):
        count = max(1, most_pieces // length)
        batches += [jobs[start : start + count] for start in range(0, len(jobs), count)]
    return batches


def run_batch(network: Network, pools_first_piece: bool, batch: Batch) -> list[Part]:
    """With `pools_first_piece`, a text's vector is its first piece's, and not the mean of all."""
    views = [_WindowView(job) for job in batch]

    def attend(attention: Tensor) -> None:
        for view, of_window in zip(views, attention, strict=True):
            view.attend(of_window)

    states = network.run(np.array([job.window.ids for job in batch], np.int64), attend)
    pooled = states.last[:, :1] if pools_first_piece else states.last
    both_layers = np.stack([states.chosen, states.lower], axis=1)
    return [
        view.part(layers, last.sum(axis=0))
        for view, layers, last in zip(views, both_layers, pooled, strict=True)
    ]


class _WindowView:
    """A window's pieces, seen as words and mentions."""

    def __init__(self, job: _Job) -> None:
        self._first_word, self._word_pieces = job.window.membership()
        self._mentions = []
        rows = []
        for place, (start, end) in enumerate(job.text.mentions):
            words = slice(max(0, start - self._first_word), max(0, end - self._first_word))
            pieces = self._word_pieces[words].any(axis=0)
            if pieces.any():
                self._mentions.append(place)
                rows.append(pieces)
        self._mention_pieces = np.array(rows, np.float32).reshape(len(rows), len(job.window.ids))
        self._layers: list[Tensor] = []

    def attend(self, attention: Tensor) -> None:
        """Keep of a layer's attention what the mean piece of a mention gives to each mention."""
        means = self._mention_pieces / self._mention_pieces.sum(axis=1, keepdims=True)
        self._layers.append(means @ attention @ self._mention_pieces.T)

    def part(self, states: Tensor, text_sum: Tensor) -> Part:
        attention = np.zeros((0, 0, 0), np.float32)
        if self._layers:
            attention = np.concatenate(self._layers).transpose(1, 2, 0)
        word_sums = self._word_pieces @ states
        return Part(self._first_word, word_sums, text_sum, self._mentions, attention)


def _joined(text: Text, parts: Sequence[Part]) -> Reading:
    """What several windows hold gets their mean. Mentions that share none get no attention."""
    count = len(text.mentions)
    words = np.zeros((2, len(text.words), len(parts[0].text_sum)), np.float32)
    attention = np.zeros((count, count, parts[0].attention.shape[2]), np.float32)
    shared_windows = np.zeros((count, count, 1), np.float32)
    for part in parts:
        words[:, part.first_word : part.first_word + part.word_sums.shape[1]] += part.word_sums
        pairs = np.ix_(part.mentions, part.mentions)
        attention[pairs] += part.attention
        shared_windows[pairs] += 1
    attention /= np.maximum(shared_windows, 1)
    whole = np.sum([part.text_sum for part in parts], axis=0)
    chosen, lower = unit(words)
    return Reading(chosen, lower, unit(whole), attention)
