"""How far the fault tests go. docs/guarantees.md has the command for the long run."""

import os

LONG = bool(os.environ.get("VERGER_TEST_LONG"))
