"""Records the samples afresh, and holds them to what the bundled traces of them show."""

import pytest
from e2e.test_sample_traces import TestPlantedFaults  # noqa: F401

pytestmark = pytest.mark.alone
