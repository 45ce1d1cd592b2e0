"""For the conftest of each suite that needs it."""
import pytest

from testbed import Unavailable
from testbed.jail import Jail


@pytest.fixture
def jail():
    """Namespaces and a cgroup in which to make a node sick for real."""
    try:
        jail = Jail()
    except Unavailable as reason:
        pytest.skip(str(reason))
    yield jail
    jail.close()
