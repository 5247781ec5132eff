"""Virtual environments for tools that bring another build of OpenCV: each build owns the cv2 folder."""

import subprocess
import sys
import venv
from pathlib import Path


def environment(name: str, *requirements: str) -> Path:
    """The Python of `.venv-NAME` in the checkout, set up if it does not hold these requirements yet."""
    folder = Path(__file__).parents[1] / f".venv-{name}"
    python, stamp, wanted = folder / "bin/python", folder / "installed", "\n".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True, stdout=sys.stderr)
        stamp.write_text(wanted)
    return python
