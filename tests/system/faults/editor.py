"""An outside editor that saves one note again and again, and notices when a save is undone.

    python editor.py NOTE rename|rewrite

Like any editor with an open buffer, it never takes in what others wrote. It stops when its standard
input closes, and prints how many saves it made and how many it found replaced by an older one.
"""

import random
import re
import select
import sys
import time
from pathlib import Path


def text(number):
    return f"---\ntype: person\n---\nSave {number}.\n\n## Log\n"


def rename(note, content):
    temporary = note.with_name(".editor.swp")
    temporary.write_text(content)
    temporary.replace(note)


def rewrite(note, content):
    """Empties the file first, and is sometimes slow to fill it."""
    with note.open("w") as stream:
        time.sleep(random.choice([0] * 9 + [0.02]))
        stream.write(content)


def holds(note, number):
    return re.findall(r"Save (\d+)\.", note.read_text()) == [str(number)]


def stays_lost(note, number):
    """Verger may need a moment to put back a save that it displaced."""
    for _ in range(100):
        if holds(note, number):
            return False
        time.sleep(0.01)
    return True


def main(note, save):
    saves = lost = 0
    while True:
        saves += 1
        save(note, text(saves))
        stopping, _, _ = select.select([sys.stdin], [], [], random.uniform(0, 0.02))
        lost += stays_lost(note, saves)
        if stopping:
            print(saves, lost)
            return


if __name__ == "__main__":
    random.seed(0)
    main(Path(sys.argv[1]), {"rename": rename, "rewrite": rewrite}[sys.argv[2]])
