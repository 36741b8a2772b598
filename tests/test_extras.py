import re
import sys

import pytest

from ibex import UsageError
from ibex.support import extras


@pytest.mark.parametrize(
    ("found", "command"),
    [
        pytest.param({"pip"}, "'/my env/python' -m pip install 'ibex-harvest[s3]'", id="pip"),
        pytest.param({"botocore"}, "uv pip install 'ibex-harvest[s3]' --python '/my env/python'", id="uv"),
    ],
)
def test_the_command_installs_into_the_python_that_runs(monkeypatch, found, command):
    monkeypatch.setattr(sys, "executable", "/my env/python")
    monkeypatch.setattr(extras, "find_spec", found.__contains__)
    with pytest.raises(UsageError, match=f"^this needs the s3 extra: run {re.escape(command)}$"):
        extras.require("s3")


def test_a_missing_openmp_names_its_package():
    with pytest.raises(UsageError, match="package libgomp1"), extras.needing_openmp():
        raise OSError("libgomp.so.1: cannot open shared object file")
