from pathlib import Path

import pytest
from simulated import RATE, hums, write_machine

from stethos import Detector


@pytest.fixture(scope="session")
def healthy():
    return hums(range(20))


@pytest.fixture(scope="session")
def detector(healthy):
    return Detector().fit(healthy, RATE)


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    write_machine(folder / "fan")
    write_machine(folder / "pump", pitch=310.0)
    return folder


@pytest.fixture(scope="session")
def machine(dataset):
    return dataset / "fan"


@pytest.fixture(scope="session")
def stored_models():
    return Path(__file__).parents[2] / "stethos/tests/suite/models"
