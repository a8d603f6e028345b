import subprocess
import sys


def test_a_client_command_does_not_load_the_note_parser():
    code = "import sys, verger.cli.commands.search; print('pyromark' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
