import pytest

from assets.kinds.code.resolving import resolving


@pytest.fixture(autouse=True)
def _no_fault_in_resolving(caplog):
    """The resolver logs a fault and goes on, which must not pass for a rightly missing edge."""
    yield
    faults = [one for one in caplog.get_records("call") if one.name == resolving.logger.name]
    assert not faults, faults[0].exc_text
