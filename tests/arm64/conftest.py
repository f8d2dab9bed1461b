# SPDX-License-Identifier: GPL-2.0-or-later
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    if "GUEST_ROOT" not in os.environ:
        pytest.skip("needs the results from the AArch64 guest; use tests/arm64/run")
    return Path(os.environ["GUEST_ROOT"])
