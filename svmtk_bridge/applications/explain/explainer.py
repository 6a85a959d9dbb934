"""From a model and an example to the parts of the decision."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.applications.draw.drawings import anatomy_of, roots_of, runs_of
from svmtk_bridge.applications.explain.class_fragments import ClassFragments, class_fragments
from svmtk_bridge.applications.explain.decision import Feature, NodeShare, SupportVector
from svmtk_bridge.applications.explain.distinct_fragments import heaviest_first
from svmtk_bridge.applications.explain.explanation import Explanation
from svmtk_bridge.applications.explain.fragments import Fragment, FragmentFinder, has_fragments
from svmtk_bridge.applications.explain.words import WordMatcher, heaviest_of_each_sign
from svmtk_bridge.arrays import Floats
from svmtk_bridge.conversion import Anatomy, locate
from svmtk_bridge.diagrams.boxes import Box
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, unescape
from svmtk_bridge.examples.example import file_of, stored_sentence
from svmtk_bridge.kernels import Item, Shares
from svmtk_bridge.models import Estimator, Model, Prediction, as_model
from svmtk_bridge.models.support import comment_without_text
from svmtk_bridge.structures import Located
from svmtk_bridge.tasks import identify
from svmtk_bridge.tasks.answers import is_labelled


class Explainer:
    """Explains a model's decisions.

    Parameters
    ----------
    model : a `Model` or a fitted estimator.
    training : the examples that it was trained on. A model holds no sentences, so only with these
        can an explanation quote its support vectors.
    top : how many support vectors, fragments and matches to find, and features to show.
    min_nodes : the size of the smallest fragments. The tree itself shows what its leaves give.
    """

    def __init__(
        self,
        model: Model | Estimator,
        *,
        training: Sequence[Example] = (),
        top: int = 10,
        min_nodes: int = 2,
    ) -> None:
        if top < 1:
            raise InputError(f"top must be 1 or more, but is {top}")
        self.model = as_model(model)
        self._originals = _originals(self.model.support, training)
        self._top, self._min_nodes = top, min_nodes

    def explain(self, item: Item, class_name: str | None = None) -> Explanation:
        """Split the decision value of one class into its parts.

        A word of a span is taken alone here; `explain_among` decodes it with its sentence.

        Parameters
        ----------
        item : an `Example` or a bracketed tree.
        class_name : by default the predicted class, or else that with the highest value.
        """
        model = self.model
        if not model.task.is_joint:
            (prediction,) = model.stream([item])
        else:
            (((example,), values),) = model.chunks([item])
            (best,) = model.classes.decode(values, model.threshold)
            name = model.classes.names[best]
            prediction = Prediction(example, name, values[0], values.max(), model.threshold)
        return self.explain_prediction(prediction, class_name)

    def explain_among(
        self, examples: Sequence[Example], example: Example, class_name: str | None = None
    ) -> Explanation:
        """As `explain`, with the class that `predict` gives it among the examples of its file."""
        if not self.model.task.is_joint:
            return self.explain(example, class_name)
        sentence = [each for each in examples if each.sentence_id == example.sentence_id]
        predictions = list(self.model.stream(sentence))
        return self.explain_prediction(predictions[sentence.index(example)], class_name)

    def explain_prediction(self, prediction: Prediction, class_name: str | None) -> Explanation:
        """As `explain`, for an example that `Model.stream` has classified already."""
        model, example = self.model, prediction.example
        column = self._column(class_name, prediction)
        weights = model.coefficients[:, column]
        # In double precision, which `predict` does not need, so that the parts add up exactly.
        row = model.columns.rows(model.kernel.prepare([example]))[0]
        values = np.einsum("i,ik->k", row, model.coefficients) - model.biases
        shares = model.kernel.shares(example, model.prepared, weights)
        anatomy = anatomy_of(example)
        roots = roots_of(example, anatomy) if model.kernel.uses_trees else []
        support = self._heaviest_support(weights, row)
        located, pairs = locate(example), shares.word_matches
        fragments, certain = self._heaviest_fragments(example, shares, located)
        return Explanation(
            example=example,
            predicted=f"{prediction.score:.4g}"
            if model.classes.is_regression
            else prediction.class_name,
            gold=self._gold(example),
            values=dict(zip(model.classes.positive, values.tolist(), strict=True)),
            class_name=model.classes.positive[column],
            bias=-float(model.biases[column]),
            features=_features(example, shares, anatomy) if model.kernel.uses_vectors else [],
            nodes=[
                list(_nodes(*each))
                for each in zip(roots, example.trees, shares.nodes, strict=False)
            ],
            rest=shares.rest,
            support=support,
            other_support=float((weights * row).sum()) - sum(each.value for each in support),
            fragments=fragments,
            fragments_certain=certain,
            top=self._top,
            min_nodes=self._min_nodes,
            roots=roots,
            runs=runs_of(example, anatomy),
            words=self._matcher.shares(example, pairs, self._top) if len(pairs) else [],
            threshold=prediction.threshold,
            probability=prediction.probability,
            located=located,
        )

    def class_fragments(self, class_name: str | None = None) -> ClassFragments:
        """The fragments that weigh most for each class, under the kernel `fragments`.

        Parameters
        ----------
        class_name : the only class to list.
        """
        return class_fragments(self.model, class_name, self._top, self._min_nodes)

    def _gold(self, example: Example) -> str | None:
        """SVM-light's models of regression and ranking look like those of two classes."""
        try:
            return self.model.classes.gold(example) if is_labelled(example) else None
        except InputError:
            return None

    def _column(self, class_name: str | None, prediction: Prediction) -> int:
        classes = self.model.classes
        if class_name is None and prediction.class_name in classes.positive:
            return classes.positive.index(prediction.class_name)
        if class_name is None:
            return int(prediction.values.argmax())
        if class_name not in classes.positive:
            reason = (
                f"wins where no value is above {prediction.threshold:g}, and has none of its own"
            )
            raise InputError(
                f"the class {class_name!r} "
                f"{reason if class_name == classes.negative else 'is not in the model'}; "
                f"choose from {', '.join(classes.positive)}"
            )
        return classes.positive.index(class_name)

    @cached_property
    def _finders(self) -> dict[int, FragmentFinder]:
        kernel = self.model.kernel
        return {
            number: FragmentFinder(factor, self.model.support, kernel.threads)
            for number, factor in enumerate(kernel.factors)
            if has_fragments(factor)
        }

    @cached_property
    def _matcher(self) -> WordMatcher:
        return WordMatcher(self.model.support)

    def _heaviest_support(self, weights: Floats, row: Floats) -> list[SupportVector]:
        found = []
        for index in heaviest_of_each_sign(weights * row, self._top):
            example = self._originals[index]
            stored = stored_sentence(example)
            text = stored.text if stored else ""
            found.append(SupportVector(example, text, float(weights[index]), float(row[index])))
        return found

    def _heaviest_fragments(
        self, example: Example, shares: Shares, located: Located | None
    ) -> tuple[list[Fragment], bool]:
        results = [
            finder.heaviest(example, shares.factor_weights[number], self._top, self._min_nodes)
            for number, finder in self._finders.items()
        ]
        found = [fragment for fragments, _ in results for fragment in fragments]
        for position, values in enumerate(shares.fragments):
            tree = example.trees[position]
            distinct = heaviest_first(
                self.model.kernel, tree, position, values, self._min_nodes, located
            )
            found += islice(distinct, self._top)
        found.sort(key=lambda fragment: -abs(fragment.value))
        return found[: self._top], all(certain for _, certain in results)


def _originals(support: Sequence[Example], training: Sequence[Example]) -> Sequence[Example]:
    """Each support vector as its training file has it, with its words and its sentence."""
    if not training:
        return support
    by_content = {(each.trees, each.vectors, comment_without_text(each)): each for each in training}
    keys = [(each.trees, each.vectors, comment_without_text(each)) for each in support]
    if keys and by_content.keys().isdisjoint(keys):
        raise InputError(
            f"{file_of(training[0])}: has none of the model's support vectors; "
            f"name the example file that the model was trained on"
        )
    return [by_content.get(key, each) for key, each in zip(keys, support, strict=True)]


def _features(example: Example, shares: Shares, anatomy: Anatomy | None) -> list[Feature]:
    """A hash, or a dimension of a dense vector, says nothing alone, so such parts are summed."""
    found = []
    for position, values in enumerate(shares.features):
        names = anatomy.features[position] if anatomy else {}
        unnamed = {index: value for index, value in values.items() if index not in names}
        found += [Feature(" | ".join(names[i]), values[i]) for i in values if i in names]
        of_vector = f" of vector {position}" if position else ""
        if not identify(example):  # The user's own vector, whose indices the user knows.
            found += [Feature(f"index {i}{of_vector}", value) for i, value in unnamed.items()]
        elif unnamed and anatomy:
            found.append(Feature(f"the view {anatomy.views[position]}", sum(unnamed.values())))
        elif unnamed:
            name = f"{len(unnamed):,} features{of_vector}, which only a file with notes can name"
            found.append(Feature(name, sum(unnamed.values())))
    return sorted(found, key=lambda feature: -abs(feature.value))


def _nodes(root: Box | None, tree: str, values: Sequence[float] | Floats) -> Iterator[NodeShare]:
    boxes = root.walk() if root else ()
    words = {each.position: box.word for box, _ in boxes for each in (box, *box.decorations)}
    for position, (label, parent) in enumerate(native.tree_nodes(tree)):
        key, word = native.split_label(label)
        yield NodeShare(
            unescape(key), words[position] or unescape(word or ""), parent, float(values[position])
        )
