import numpy as np

from svmtk_bridge import Kernel
from svmtk_bridge.solvers import rows
from tests.learning.samples import make_examples


def test_any_history_of_holding_and_evicting_gives_the_kernel(monkeypatch):
    size, kernel = 90, Kernel("ptk+linear")
    monkeypatch.setattr(rows, "_SLAB_BYTES", 4 * size * 7)
    monkeypatch.setattr(rows, "_SCRATCH_BYTES", 4 * size * 3)
    examples = make_examples(size)
    gram, store = kernel.gram(examples), rows.RowStore(kernel.prepare(examples))
    random = np.random.default_rng(0)
    for _ in range(60):
        kept = 4 * size * int(random.integers(size + 10))
        wanted_free = store.budget - store.overhead - kept
        assert store.leave_free(wanted_free) >= wanted_free
        store.hold(random.permutation(size)[: random.integers(size)])
        members = random.permutation(size)[:30]
        np.testing.assert_allclose(store.gram(members), gram[np.ix_(members, members)], atol=1e-5)
        weights = random.normal(size=(2, size)) * (random.random((2, size)) < 0.3)
        sums = np.ones((2, size))
        store.add_rows(list(weights), list(sums))
        np.testing.assert_allclose(sums, 1 + weights @ gram, atol=1e-4)


def test_threads_change_no_digit(monkeypatch):
    size = 300
    monkeypatch.setattr(rows, "_SHORTEST_CALL", 10)
    monkeypatch.setattr(rows, "_SCRATCH_BYTES", 4 * size * 9)
    examples, members = make_examples(size), np.arange(0, size, 3)
    weights = np.random.default_rng(0).normal(size=size)
    results = []
    for threads in 1, 3:
        store = rows.RowStore(Kernel("ptk+linear", threads).prepare(examples))
        store.leave_free(0)
        store.hold(members[::2])
        sums = np.zeros(size)
        store.add_rows([weights], [sums])
        results.append((store.gram(members), sums))
    np.testing.assert_equal(*results)
