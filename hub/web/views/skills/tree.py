"""A skill's files, in their folders."""

from dataclasses import dataclass, field

from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.resources import File

DEEPEST = 12  # below this many folders, the rest of a path is the file's name
ALL_OPEN, ALL_SENT, IN_A_FOLDER = 15, 300, 100  # files


@dataclass
class Node:
    name: str
    path: str
    file: File | None = None
    inside: dict[str, "Node"] = field(default_factory=dict)
    count: int = 0  # of the files in it, at any depth
    open: bool = False
    sent: bool = False  # whether the page holds what is in it

    @property
    def children(self) -> list["Node"]:
        """SKILL.md, then folders, then files."""
        return sorted(
            self.inside.values(),
            key=lambda one: (one.path != MANIFEST, one.file is not None, one.name.casefold()),
        )

    @property
    def shown(self) -> list["Node"]:
        return [one for at, one in enumerate(self.children) if at < IN_A_FOLDER or one.open]

    @property
    def is_cut(self) -> bool:
        return len(self.inside) > IN_A_FOLDER


def plant(files: list[File], chosen: str) -> tuple[Node, list[Node]]:
    """The top folder, and the way from it to the chosen file or folder; empty if there is none."""
    root = Node("", "", count=len(files))
    for file in files:
        node, names = root, file.path.split("/", DEEPEST)
        for name in names:
            if name not in node.inside:
                node.inside[name] = Node(name, f"{node.path}/{name}" if node.path else name)
            node = node.inside[name]
            node.count += 1
            node.open, node.sent = len(files) <= ALL_OPEN, len(files) <= ALL_SENT
        node.file = file
    way, node = [], root
    for name in chosen.split("/", DEEPEST):
        if name not in node.inside:
            return root, []
        way.append(node := node.inside[name])
        node.open = node.sent = True
    return root, way
