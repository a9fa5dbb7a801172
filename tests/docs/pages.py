"""Keeps the README and docs/ true.

pages.py programs FOLDER   writes each ```cpp block with `int main` to FOLDER, and lists the files
pages.py excerpts          fails unless each other ```cpp block stands in a source file
pages.py links             fails unless each relative link leads to a file, and a heading in it
"""

import re
import sys
import textwrap
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("samples/**/*.md")])
SOURCE_FOLDERS = ["timers", "core", "actors", "net", "sim", "samples", "tests", "bench"]
FENCED = re.compile(r"^[ \t]*```([\w+]*)[^\n]*\n(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)


def read(path):
    return path.read_text(encoding="utf-8")


def place(page, text, offset):
    return page, text.count("\n", 0, offset) + 1


def cpp_blocks(programs):
    for page in PAGES:
        text = read(page)
        for block in FENCED.finditer(text):
            if block[1] in ("cpp", "c++") and ("int main" in block[2]) == programs:
                yield *place(page, text, block.start(2)), textwrap.dedent(block[2])


def write_programs(folder):
    """A file that has not changed keeps its time, so that it is not compiled again."""
    folder.mkdir(exist_ok=True)
    counts = {}
    for page, _, code in cpp_blocks(programs=True):
        counts[page.stem.lower()] = number = counts.get(page.stem.lower(), 0) + 1
        file = folder / f"{page.stem.lower()}_{number}.cpp"
        if not file.exists() or read(file) != code:
            file.write_text(code, encoding="utf-8")
        print(file.as_posix(), end=";")


def without_indentation(code):
    return "".join(f"\n{line.strip()}" for line in code.splitlines() if line.strip()) + "\n"


def check_excerpts():
    files = (file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*.[ch]pp"))
    sources = [without_indentation(read(file)) for file in files]
    for page, line, code in cpp_blocks(programs=False):
        excerpt = without_indentation(code)
        if not any(excerpt in source for source in sources):
            yield page, line, "no source file has these lines, and they are no whole program"


def prose(page):
    """The page with its code blocks blanked, on the same lines."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), read(page))


def anchors(page):
    headings = re.findall(r"^#+ +(.*?) *$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links():
    for page in PAGES:
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for link in re.finditer(r"""(?:\]\(|\bsrc="|^\[[^\]]+\]: +)([^\s)"]+)""", text, re.MULTILINE):
            if re.match(r"\w+:", link[1]):
                continue
            path, _, anchor = unquote(link[1]).partition("#")
            target = page.parent / path if path else page
            if not target.exists():
                yield *place(page, text, link.start()), f"there is no file {path}"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield *place(page, text, link.start()), f"{target.name} has no heading #{anchor}"


if sys.argv[1] == "programs":
    write_programs(Path(sys.argv[2]))
else:
    faults = {"excerpts": check_excerpts, "links": check_links}[sys.argv[1]]()
    lines = [f"{page.relative_to(ROOT)}:{line}: {fault}" for page, line, fault in faults]
    sys.exit("\n".join(lines) or None)
