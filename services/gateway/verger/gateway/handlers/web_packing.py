"""Joins the web app's files as the gateway starts, so that opening Home takes few requests.

A browser spends more time on each request than on running the module that it brings. The modules
that Home needs therefore become one, `packed/main.js`, and the others get copies beside it that
import from it. The files as written are served too, for the consent and offline pages.
"""

import posixpath
import re
from graphlib import TopologicalSorter

_FIRST_MODULES = ("main.js", "home/view.js")
_PACKED = "/app/packed"
_IMPORT = re.compile(r'^import (\{[\w, ]+\}) from "(.+)";$', re.MULTILINE)
_LATE_IMPORT = re.compile(r'\bimport\("(.+?)"\)')
_EXPORT = re.compile(r"^export ((?:const|class|(?:async )?function) (\w+))", re.MULTILINE)
_STYLE_IMPORT = re.compile(rb'@import "(.+)";')


def packed_styles(files: dict[str, bytes]) -> bytes:
    """Return the main style sheet with its imports written out."""
    return _STYLE_IMPORT.sub(lambda rule: files[f"css/{rule[1].decode()}"], files["css/app.css"])


def packed_modules(files: dict[str, bytes]) -> dict[str, bytes]:
    """Return the files of `packed/`, by name."""
    sources = {name: data.decode() for name, data in files.items() if name.endswith(".js")}
    first = _first_modules(sources)
    linked = {name: _linked(name, source, first) for name, source in sources.items()}
    joined = "".join(_as_function(name, linked.pop(name)) for name in first)
    packed = {"main.js": f"export const modules = {{}};\n{joined}"}
    for name, source in linked.items():
        # On the first line, so that line numbers stay. A worker must not import the app.
        head = f'import {{ modules }} from "{_PACKED}/main.js"; ' if 'modules["' in source else ""
        packed[name] = head + source
    return {f"packed/{name}": source.encode() for name, source in packed.items()}


def _first_modules(sources: dict[str, str]) -> list[str]:
    """List the modules that Home needs, each after those that it imports."""
    imports: dict[str, list[str]] = {}
    waiting = list(_FIRST_MODULES)
    while waiting:
        name = waiting.pop()
        imports[name] = [_resolved(name, found[2]) for found in _IMPORT.finditer(sources[name])]
        waiting += [other for other in imports[name] if other not in imports]
    return list(TopologicalSorter(imports).static_order())


def _resolved(importer: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(importer, "..", address))


def _linked(name: str, source: str, first: list[str]) -> str:
    """Make a module take the first modules from the `modules` object, rather than import them."""

    def static(found: re.Match[str]) -> str:
        other = _resolved(name, found[2])
        return f'const {found[1]} = modules["{other}"];' if other in first else found[0]

    def late(found: re.Match[str]) -> str:
        other = _resolved(name, found[1])
        if other in first:
            return f'Promise.resolve(modules["{other}"])'
        return f'import("{_PACKED}/{other}")'

    return _LATE_IMPORT.sub(late, _IMPORT.sub(static, source))


def _as_function(name: str, source: str) -> str:
    """Run a module in a scope of its own, and put its exports in the `modules` object."""
    exports = ", ".join(found[2] for found in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1", source)
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
