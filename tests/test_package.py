import subprocess
import sys


def test_import_loads_nothing_heavy():
    code = "import sys, lmcheck; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "lmcheck" in loaded
    assert not loaded & {"numpy", "scipy", "pandas", "patsy", "statsmodels", "flint"}
