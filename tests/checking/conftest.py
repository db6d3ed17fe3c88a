import pytest

from wms_symbolic.checking.model_checker import check
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_model, read_property
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.partial import PartialSpace
from wms_symbolic.symbolic.space import Space


class Model:
    """A model's text, ready for formulas."""

    def __init__(self, text, **options):
        self.network = Network(read_model(Source("model", text)))
        self.space = Space(self.network, **options)

    def read(self, formula):
        network = self.network
        return read_property(Source("formula", formula), network.specification, None, network.names)

    def verdicts(self, *formulas):
        """Each with its index, as they become known."""
        return check(
            self.space, [(formula, self.read(formula)) for formula in formulas], self.partial
        )

    def check_all(self, *formulas):
        """In the order given. An error is raised when its turn comes."""
        verdicts, known = self.verdicts(*formulas), {}
        for index in range(len(formulas)):
            while index not in known:
                known.update([next(verdicts)])
            if known[index].error is not None:
                raise known[index].error
            yield known[index]

    def partial(self):
        return PartialSpace(self.network, self.space.engine, self.space.monitor)

    def check(self, formula):
        (verdict,) = self.check_all(formula)
        return verdict

    def labels(self, steps):
        return [label_text(step.label, self.network.evaluator) for step in steps]


@pytest.fixture
def model():
    return Model
