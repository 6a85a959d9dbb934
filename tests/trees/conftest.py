import pytest

from svmtk_bridge.errors import ToolError
from svmtk_bridge.trees.wordnet import wordnet_source


@pytest.fixture(scope="session")
def wordnet():
    try:
        wordnet_source("hypernym")
    except ToolError as error:
        pytest.skip(str(error))
    return wordnet_source
