"""Builds the manual as a site in target/site, and fails on a broken link or anchor.

The pages are plain Markdown, for a git host. What only a site has is added to a copy of them: the
navigation, the docstrings, each command's help, a page for each linked file, and the game.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sphinx.cmd.build import build_main

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SITE = ROOT / "target" / "site"
HOME, CONTENTS = ROOT / "README.md", ROOT / "docs" / "README.md"
PAGES = [HOME, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
LINK = re.compile(r"(?<=\]\()[^)#:\s]+(?=[)#])")
LANGUAGES = {".py": "python", ".toml": "toml", ".yml": "yaml", ".cff": "yaml"}
# Their methods are documented, and those of other base classes, such as int, are not.
FOREIGN_BASES = "object,int,tuple,BaseException,Flag,Env,VectorEnv,ParallelEnv,AECEnv,Generic"


def asteroids(*arguments: str) -> str:
    command = [sys.executable, "-m", "asteroids_rl", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def navigation() -> Iterator[str]:
    """A section for each heading of the manual's index, with the pages that it links to."""
    yield "```{toctree}\n:hidden:\nContents <docs/README>\ngame\n```"
    for part in CONTENTS.read_text("utf-8").split("\n## ")[1:]:
        pages = "\n".join(f"docs/{page}" for page in re.findall(r"\]\((\S+)\.md\)", part))
        yield f"```{{toctree}}\n:hidden:\n:caption: {part.splitlines()[0]}\n{pages}\n```"


def docstrings(page: str) -> Iterator[str]:
    for module in re.findall(r"(?m)^- `([\w.]+)`", page):
        yield f"## {module}\n\n```{{eval-rst}}\n.. automodule:: {module}\n   :members:"
        yield f"   :undoc-members:\n   :inherited-members: {FOREIGN_BASES}\n```"


def helps(*command: str) -> Iterator[str]:
    text = asteroids(*command, "--help")
    yield f"## {' '.join(['asteroids', *command])}\n\n```text\n{text}```"
    for name in re.findall(r"(?m)^  (\w+)", text.partition("Commands:")[2].partition("\n\n")[0]):
        if name != "help":
            yield from helps(*command, name)


def name_on_site(path: Path) -> Path:
    if path == HOME:
        return Path("index.md")
    name = path.relative_to(ROOT)
    if path in PAGES or name.parts[:2] == ("docs", "images"):
        return name
    # Static hosts may not serve a folder whose name starts with a dot.
    return Path("files", f"{name.as_posix().lstrip('.')}.md")


def listing(path: Path) -> str:
    """A page that shows one of the repository's files, or those in one of its folders."""
    blocks = ["---\norphan: true\nnosearch: true\n---", f"# {path.relative_to(ROOT).as_posix()}"]
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if path.is_dir():
            blocks.append(f"## {file.name}")
        if file.is_file() and file.suffix != ".zip":
            language = LANGUAGES.get(file.suffix, "text")
            blocks.append(f"`````{language}\n{file.read_text('utf-8')}\n`````")
    return "\n\n".join(blocks)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def copy_page(page: Path, source: Path) -> None:
    def relink(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if not target.exists():
            sys.exit(f"{page.relative_to(ROOT)}: broken link to {link[0]}")
        name = name_on_site(target)
        if name.parts[0] == "files":
            write(source / name, listing(target))
        return Path(os.path.relpath(name, name_on_site(page).parent)).as_posix()

    text = LINK.sub(relink, page.read_text("utf-8"))
    added = {"index": navigation(), "api": docstrings(text), "commands": helps()}
    name = name_on_site(page)
    write(source / name, "\n".join([text, *added.get(name.stem, [])]))


def main() -> int:
    shutil.rmtree(SITE, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        shutil.copytree(ROOT / "docs" / "images", source / "docs" / "images")
        for page in PAGES:
            copy_page(page, source)
        # This holds the game's place in the navigation.
        write(source / "game.md", "# Play in your browser")
        options = ["-q", "-W", "--keep-going", "-c", str(HERE), "-d", str(Path(folder, "cache"))]
        if status := build_main([*options, str(source), str(SITE)]):
            return status
    (SITE / "game.html").unlink()
    asteroids("play", "--env", "Classic-v0", "--page", str(SITE / "game.html"))
    print(f"Open {SITE / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
