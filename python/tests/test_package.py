"""What importing the package does."""

import subprocess
import sys


def test_jax_is_not_imported() -> None:
    subprocess.run([sys.executable, "-c", "import stratir, sys; assert 'jax' not in sys.modules"], check=True)
