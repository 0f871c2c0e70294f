"""Writing into a folder that may also hold the user's files, without harming one.

A hidden list in the folder has the digest of each file that we wrote there. A file is ours to
replace or remove only while its name and content are on that list.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

STORE = "runs.sqlite"  # its journals' names begin the same way
LOCK = "runner.lock"

# Release 0.1 kept no list, so its files are known only by how they begin.
FIRST_RELEASE = re.compile(
    rb"# Knight's tour study: "
    rb"|\s*<!DOCTYPE html>.*<title>Knight's tour study: "
    rb"|% Needs \\usepackage\{booktabs,graphicx\}\."
    rb"|solver,instance,(rows,cols,start_row|repeat,old,new),"
    rb"|(group,(board,)?)?solver,runs,solved,infeasible,"
    rb"|solver,board,sample,ratio,|commit,date,machine,environment,"
    rb"|\x89PNG.{33}pHYs\0\0\x17\x12"  # 150 dots an inch, and no program named
    rb"|<\?xml.*StillImage\"/>\s*<dc:format>image/svg\+xml</dc:format>\s*</cc:Work>",
    re.DOTALL,
)


class Output:
    """The files of one `purpose`, such as "report", in a folder."""

    def __init__(self, folder: Path, purpose: str) -> None:
        self.folder, self.purpose = folder, purpose
        self.list = folder / f".{purpose}-files"
        text = self.list.read_text(encoding="utf-8") if self.list.exists() else ""
        self.digests: dict[str, set[str]] = {}
        for digest, name in re.findall(r"^([0-9a-f]{64})  (.+)$", text, re.MULTILINE):
            self.digests.setdefault(name, set()).add(digest)

    def is_free(self, name: str) -> bool:
        """Whether the file can be written with nothing lost."""
        return (
            not os.path.lexists(self.folder / name)
            or self._is_ours(name)
            or self._is_unlisted(name)
        )

    def check(self, names: Iterable[str], folders: Iterable[str] = ()) -> None:
        """Raise ValueError unless all these files can be written, and these folders made."""
        paths = [self.folder / name for name in folders]
        taken = [f"{path.name}/" for path in paths if os.path.lexists(path) and not path.is_dir()]
        if taken := taken + [name for name in names if not self.is_free(name)]:
            raise ValueError(
                f"the {self.purpose} would replace {', '.join(taken[:5])} in {self.folder}, which"
                " this program did not write, or which has been edited since."
                " Move what is in the way, or choose another folder with --out"
            )

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write all the files or none, and remove those of ours that are not among them."""
        self.check(files)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._set_aside([name for name in files if self._is_unlisted(name)])
        # The list only grows, and grows first, so it is right whenever we are killed.
        with self.list.open("a", encoding="utf-8") as lines:
            for name, content in files.items():
                if (digest := _digest(content)) not in self.digests.get(name, ()):
                    lines.write(f"{digest}  {name}\n")
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
            try:
                partial.write_bytes(content)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        for name in self.digests.keys() - files.keys():
            if self._is_ours(name):
                (self.folder / name).unlink()

    def _content(self, name: str) -> bytes | None:
        path = self.folder / name
        inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        return path.read_bytes() if inside and path.is_file() and not path.is_symlink() else None

    def _is_ours(self, name: str) -> bool:
        content = self._content(name)
        return content is not None and _digest(content) in self.digests.get(name, ())

    def _is_unlisted(self, name: str) -> bool:
        """Whether it looks like a file of ours, and no list says if it has been edited."""
        content = None if name in self.digests else self._content(name)
        return content is not None and bool(FIRST_RELEASE.match(content[:2000]))

    def _set_aside(self, names: list[str]) -> None:
        if "report.md" in names:  # its plots go with it, also those that we no longer draw
            text = (self.folder / "report.md").read_text(encoding="utf-8", errors="replace")
            stems = re.findall(r"\]\((plots/\w+)\.png\)", text)
            plots = (f"{stem}.{suffix}" for stem in stems for suffix in ("png", "svg"))
            names = list({*names, *filter(self._is_unlisted, plots)})
        places = (self.folder / f"earlier-{self.purpose}-{number}" for number in count(1))
        place = next(each for each in places if not os.path.lexists(each))
        for name in names:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).rename(place / name)


def write_files(folder: Path, purpose: str, files: Mapping[str, bytes]) -> None:
    Output(folder, purpose).write(files)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
