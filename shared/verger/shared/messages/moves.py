"""What triage asks the indexer about links, before it moves or retires notes."""

from verger.shared.messages.base import Message
from verger.shared.messages.peer import PeerRead


class Linkers(Message):
    namesakes: list[str]
    """Every file that has the name of one of the paths or targets."""
    notes: list[str]
    """The notes that link to a file with the name of one of the paths."""
    canvases: list[str]


class FindLinkers(PeerRead[Linkers]):
    """Find the files whose links may change their meaning if notes move between these paths."""

    paths: list[str]
    targets: list[str]
    """What the moved notes link to."""


class Superseded(Message):
    paths: list[str]


class FindSuperseded(PeerRead[Superseded]):
    """Find the filed notes that a note with this text would retire, if it were at this path."""

    path: str
    text: str


class PathsByEtag(Message):
    paths: dict[str, list[str]]


class FindByEtag(PeerRead[PathsByEtag]):
    """Find the files that have exactly these versions, such as notes renamed outside Verger."""

    etags: list[str]
