"""An audit trail in markdown: one timestamped directory for each run of an agent."""

import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from verger.shared.clock import now
from verger.shared.notes.names import kebab
from verger.shared.secrets import redact

_NAME_CHARS = 50
_FIXED_NAMES = ("task_list", "trace", "final_answer", "delivery_record", "delivery_record_dryrun")


class RunVault:
    """Writes runs under `base_dir`, one at a time: saves go to the run most recently begun.

    No file is ever replaced, no name can lead out of the run, and secrets are redacted from names
    and content. Each method returns the path that it made.
    """

    def __init__(self, base_dir: str | os.PathLike[str] = "vault") -> None:
        self.base_dir = Path(base_dir)
        self.run_dir: Path | None = None
        """The current run. Set it to go on with an earlier one."""

    def create_run_dir(self, initial_prompt: str) -> str:
        """Begin a run in a new directory, `YYYYMMDD_HHMMSS_<prompt-slug>`."""
        slug = kebab(redact(initial_prompt))[:_NAME_CHARS].rstrip("-") or "run"
        self.base_dir.mkdir(parents=True, exist_ok=True)
        names = _numbered(f"{now():%Y%m%d_%H%M%S}_{slug}")
        while True:
            run_dir = self.base_dir / next(names)
            try:
                run_dir.mkdir(mode=0o700)
            except FileExistsError:
                continue
            self.run_dir = run_dir
            return str(run_dir)

    def save_artifact(self, step_name: str, artifact_name: str, content: Any) -> str:
        """Save a string as it is, and anything else fenced.

        A step's first artifact takes the folder's name, unless it is one of the tree's fixed
        files. A `/` in `step_name` nests folders.
        """
        folder = self._folder(step_name)
        name = _file_name(artifact_name.removesuffix(".md"))
        names = _numbered(name)
        if name not in _FIXED_NAMES and not any(folder.glob("*.md")):
            names = itertools.chain([folder.name], names)
        return _create(folder, names, content if isinstance(content, str) else code_block(content))

    def save_llm_transcript(
        self,
        operation_name: str,
        prompt: str,
        system_prompt: str,
        response: Any = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> str:
        """Save one exchange as `llm_transcripts/<operation>_<n>.md`. A response may be an error."""
        sections = {
            "Metadata": dict(metadata or {}),
            "System prompt": system_prompt,
            "User prompt": prompt,
            "Error" if isinstance(response, BaseException) else "Response": response,
        }
        name = _file_name(operation_name)
        body = "\n".join(f"## {title}\n\n{code_block(part)}" for title, part in sections.items())
        names = (f"{name}_{number}" for number in itertools.count(1))
        return _create(self._folder("llm_transcripts"), names, f"# {name}\n\n{body}")

    def _folder(self, step_name: str) -> Path:
        if self.run_dir is None:
            raise RuntimeError("No run has begun. Call create_run_dir first.")
        folder = self.run_dir.joinpath(*map(_file_name, step_name.split("/")))
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def code_block(content: Any) -> str:
    """A code block, of JSON where the content allows, whose fence outruns any fence inside it."""
    language, text = _serialised(content)
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}\n"


def _serialised(content: Any) -> tuple[str, str]:
    # Redacted before fencing, since a redaction can run on to the end of the text.
    if isinstance(content, str):
        return "text", redact(content)
    try:
        return "json", redact(json.dumps(content, indent=2, ensure_ascii=False))
    except (TypeError, ValueError):
        return "text", redact(repr(content))


def _file_name(text: str) -> str:
    words = "_".join(map(kebab, redact(text).split("_")))
    return words[:_NAME_CHARS].strip("-_") or "untitled"


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in itertools.count(1))


def _create(folder: Path, names: Iterator[str], text: str) -> str:
    data = redact(text).encode(errors="backslashreplace")
    while True:
        file = folder / f"{next(names)}.md"
        try:
            with file.open("xb") as stream:
                stream.write(data)
        except FileExistsError:
            continue
        return str(file)
