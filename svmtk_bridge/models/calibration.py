"""From decision values to probabilities.

This is Platt's sigmoid (1999), for any number of classes: P(k) is proportional to
exp(slope * f_k + offset), and P(negative) to 1. All classes share the two numbers, so a few hundred
examples are enough to fit them, and the classes keep their order.
"""

from dataclasses import dataclass

import numpy as np

from svmtk_bridge.arrays import Floats, Indices

_MOST_STEPS = 100
_SMALLEST_STEP = 1e-8
_RIDGE = 1e-9
_LEAST_SLOPE = 1e-3
"""Where held-out values tell nothing, the likeliest slope is often below 0, and reverses them."""


@dataclass(frozen=True)
class Calibration:
    slope: float
    offset: float

    def probabilities(self, values: Floats, *, negative: bool) -> Floats:
        """A column for each column of `values`, and with `negative` a last one for that class."""
        logits = self.slope * values + self.offset
        return np.exp(_log_softmax(np.pad(logits, ((0, 0), (0, int(negative))))))


def calibrate(values: Floats, labels: Indices, *, negative: bool) -> Calibration:
    """The most likely calibration, given held-out values. -inf marks a class that was not learnt.

    As in Platt's method the targets stop short of 0 and 1, so separable data give a finite slope.
    """
    last = ((0, 0), (0, int(negative)))
    possible = np.pad(np.isfinite(values), last, constant_values=True)
    terms = np.stack([np.pad(each, last) for each in (values, np.ones_like(values))])
    terms[:, ~possible] = 0
    gold = np.eye(possible.shape[1])[labels]
    usable = (gold * possible).any(axis=1)
    terms, possible, gold = terms[:, usable], possible[usable], gold[usable]
    doubt = 2 / (len(gold) + 2)
    targets = (1 - doubt) * gold + doubt * possible / possible.sum(axis=1, keepdims=True)

    def fit_at(weights: Floats) -> tuple[float, Floats]:
        logs = _log_softmax(np.where(possible, np.einsum("p,pik->ik", weights, terms), -np.inf))
        return -float(np.einsum("i,i", targets[possible], logs[possible])), np.exp(logs)

    def newton(weights: Floats, free: Floats) -> Floats:
        """Moves the weights that are `free`, with steps halved until the loss falls."""
        loss, chances = fit_at(weights)
        for _ in range(_MOST_STEPS):
            centred = terms - np.einsum("pik,ik->pi", terms, chances)[:, :, None]
            centred *= free[:, None, None]
            hessian = np.einsum("pik,qik->pq", centred * chances, centred) + _RIDGE * np.eye(2)
            step = np.linalg.solve(hessian, np.einsum("pik,ik->p", centred, targets))
            while abs(step).max() > _SMALLEST_STEP and (tried := fit_at(weights + step))[0] >= loss:
                step /= 2
            if abs(step).max() <= _SMALLEST_STEP:
                break
            weights, (loss, chances) = weights + step, tried
        return weights

    slope, offset = newton(np.zeros(2), np.ones(2)).tolist()
    if slope < (least := _LEAST_SLOPE / np.abs(terms[0]).max(initial=1)):
        slope, offset = newton(np.array([least, 0]), np.array([0.0, 1.0])).tolist()
    return Calibration(slope, offset)


def _log_softmax(logits: Floats) -> Floats:
    logits = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))
