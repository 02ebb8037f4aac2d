"""Users' text stays text: nothing in a kernel's name or a program's output can steer the terminal."""

from __future__ import annotations

import signal


def end_quietly_on_a_closed_pipe() -> None:
    """As other commands do. Otherwise `| head` would give status 1, which means a finding."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() else " " if character in "\t\n" else ascii(character)[1:-1]
        for character in text
    )


def own_line(message: object) -> str:
    """Marked as ours, since it stands among the program's output."""
    return f"diagnose: {printable(str(message))}\n"


def shortened(text: str, width: int = 48) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def without_sparkline(text: str) -> str:
    return text.rstrip("▁▂▃▄▅▆▇█ ")
