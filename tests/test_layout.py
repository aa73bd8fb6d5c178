"""The import table, the list of packages, and the index of the docs."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "ir": set(),
    "backends": set(),
    "frontends": {"ir"},
    "semantics": {"ir", "backends"},
    "lemmas": {"ir", "backends", "semantics"},
    "engine": {"ir", "backends", "semantics", "lemmas"},
    "checker": {"ir", "backends", "semantics"},
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file}:{node.lineno} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    breaches = [
        f"{file.relative_to(ROOT)} imports {name}"
        for file in (ROOT / layer).rglob("*.py")
        for name in imports(file)
        if name.startswith("equikern.") and name.split(".")[1] not in {layer, *MAY_IMPORT[layer]}
    ]
    assert not breaches


def test_every_package_is_listed():
    folders = {file.parent for top in (*MAY_IMPORT, "equikern") for file in (ROOT / top).rglob("*.py")}
    names = {".".join(folder.relative_to(ROOT).parts) for folder in folders}
    packages = {name if name.startswith("equikern") else f"equikern.{name}" for name in names}
    assert packages == set(tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"])


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = {*sys.modules}; import equikern; print(*{*sys.modules} - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names == {"equikern"}
    assert [name for name in loaded if name.startswith("equikern.")] == []


def test_the_readme_lists_every_page_and_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = {page: re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()) for page in pages}
    assert {f"docs/{page.name}" for page in pages[1:]} <= set(links[pages[0]])
    assert [f"{page.name}: {link}" for page in pages for link in links[page] if not (page.parent / link).exists()] == []
