"""Agent definitions: markdown files with a name, a vault and a prompt. Loading blocks."""

from dataclasses import dataclass
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.names import key


@dataclass(frozen=True)
class Agent:
    """One definition. `problem` says why its file cannot be used."""

    name: str
    description: str = ""
    vault: str | None = None
    prompt: str = ""
    file: str = ""
    problem: str | None = None


BUILT_IN = Agent("capture")


def load_agents(folder: Path) -> list[Agent]:
    """Read the definitions. That happens on each use, so an edit needs no restart."""
    return [_read(file) for file in sorted(folder.glob("[!.]*.md"))]


def load_agent(folder: Path, name: str | None) -> Agent:
    """Find the definition of that name, or with none the built-in agent."""
    if name is None:
        return BUILT_IN
    match [agent for agent in load_agents(folder) if key(agent.name) == key(name)]:
        case [agent] if agent.problem:
            raise VergerError(Code.INVALID, f"Fix agents/{agent.file}. {agent.problem}")
        case [agent]:
            return agent
        case [first, second, *_]:
            raise VergerError(
                Code.AMBIGUOUS, f"{first.file} and {second.file} both define {name!r}. Rename one."
            )
    raise VergerError(
        Code.NOT_FOUND, f"No agent is called {name!r}. Define it in agents/ under VERGER_HOME."
    )


def _read(file: Path) -> Agent:
    try:
        text = file.read_text("utf-8")
    except UnicodeDecodeError:
        return Agent(file.stem, file=file.name, problem="It is not UTF-8.")
    except OSError as error:
        return Agent(file.stem, file=file.name, problem=f"It cannot be read: {error.strerror}.")
    block = frontmatter.read(text)
    return Agent(
        name=block.text("name") or file.stem,
        description=block.text("description") or "",
        vault=(block.text("vault") or "").lower() or None,
        prompt=text[block.body :].strip(),
        file=file.name,
        problem=" ".join(block.problems) or None,
    )
