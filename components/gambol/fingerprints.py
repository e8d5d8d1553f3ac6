"""A hash of the code that a stage imports, found by reading it and never by running it."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from gambol.errors import InputError
from gambol.files import value_hash


def fingerprint(*modules: str) -> str:
    paths = imported_modules(*modules)
    # A package's text files, such as the scene bank, change results as its code does.
    packages = {name: path.parent for name, path in paths.items() if path.stem == "__init__"}
    files = {f"{n}/{p.name}": p for n, folder in packages.items() for p in folder.iterdir()}
    paths |= {name: path for name, path in files.items() if path.suffix in (".txt", ".jinja")}
    return value_hash({name: sha256(_source(path)).hexdigest() for name, path in paths.items()})


def imported_modules(*modules: str) -> dict[str, Path]:
    """These modules and all that they import from their own packages or the current folder."""
    packages = {module.partition(".")[0] for module in modules}
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        is_ours = top in packages or Path(f"{top}.py").exists() or Path(top, "__init__.py").exists()
        if name in found or not is_ours:
            continue
        if parent := name.rpartition(".")[0]:
            waiting.append(parent)
        if path := _locate(name):
            found[name] = path
            waiting += _imports(path, name if path.stem == "__init__" else parent)
        elif name in modules:
            raise InputError(f"There is no module {name} in the workspace or installed.")
    return found


def _locate(name: str) -> Path | None:
    top, *rest = name.split(".")
    spec = None if top in sys.builtin_module_names else find_spec(top)
    if spec and not rest and spec.origin:
        return Path(spec.origin)
    for folder in (spec and spec.submodule_search_locations) or ():
        base = Path(folder, *rest)
        for path in (base / "__init__.py", base.with_suffix(".py")):
            if path.is_file():
                return path
    return None


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


@cache
def _imports(path: Path, package: str) -> list[str]:
    try:
        return list(_imports_below(ast.parse(_source(path)), package))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from error


def _imports_below(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
        module = ".".join(filter(None, (anchor, node.module)))
        yield from (f"{module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imports_below(child, package)
