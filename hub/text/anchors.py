"""Find the hard facts that two pieces of work can share: issues, commits, errors and files."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hub.text.signatures import error_signatures

ISSUE, COMMIT, ERROR, FILE = "issue", "commit", "error", "file"
READ_AT_EACH_END = 4000  # characters
# With more of a kind, the text is a pasted list, and is not about any one of them.
MOST = {ISSUE: 4, COMMIT: 4, ERROR: 4, FILE: 20}

_KEY = re.compile(r"(?<![\w-])([A-Z]{2,10})-(\d{1,7}(?:-\d{4,7})?)(?!\w|\.\d)", re.ASCII)
_STANDARDS = frozenset(
    """AES AGPL ANSI API ARM ASCII BASE BLAKE BSD CC COVID CP CRC CSS CWE DALL DES DIN ECMA EIP EN
    ERC ES FIPS GB GCC GFDL GMT GPL GPT GLM HMAC HS HTML HTTP ID IEC IEEE INT IP IPV ISO JDK JEP JIS
    JSR KOI LATIN LGPL LLAMA MD MIT MPEG MPL MS NIST OAUTH PCI PEP PHP PKCS PSR RFC RHEL RS RSA SHA
    SOC SQL SSL STEP TLS TOP UCS USB UTC UTF UUID WCAG WIN WINDOWS YYYY
    AC ADR FR FY NFR PART PHASE PR TC""".split()  # noqa: SIM905
)
_ISSUE_URL = re.compile(
    r"/([\w.-]{1,100}/[\w.-]{1,100})/(?:-/)?(?:issues|pull|merge_requests)/(\d{1,7})\b"
)
_NUMBER = re.compile(
    r"(?<![\w&#/.-])([\w.-]{1,100}/[\w.-]{1,100})?#([1-9]\d{0,6})(?!\w| +0x)", re.ASCII
)
_SAID_ISSUE = re.compile(
    r"(?:\b(?:issue|pr|mr|request|bug|ticket|fix(?:es)?|closes?|resolves?)|问题|工单|修复)\W*$"
)
_SAID_OTHER = re.compile(
    r"(?:\b(?:step|option|item|line|row|point|rule|test|case|try|attempt|number|no|build|run|job"
    r"|order|invoice|user|worker|colou?r|background|solid|to)|[:=]|步骤|方案|颜色)\W*$"
)
_COMMIT = re.compile(
    r"(?:\b(?:commits?|revert|cherry-pick|introduced (?:in|by))|提交|回滚)[\s:：`'\"/]{0,4}"
    r"([0-9a-f]{7,40})(?![a-z0-9])|^\[[^\s\]]{1,200} (?:\(root-commit\) )?([0-9a-f]{7,40})\]",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
_PATH = re.compile(r"(?<![\w./:\\@~-])(?:\./)?([\w.-]++(?>(?:/[\w.-]++)+))", re.ASCII)
_FILE_NAME = re.compile(r"[\w-]\.[a-z]{1,6}$")
# Every project has these, and work of every kind touches them.
_EVERYDAY = re.compile(
    r"""(?:^|/)(?:(?:readme|changelog|changes|license|contributing|claude|agents|todo|notes)(?:\.\w+)?
    |package(?:-lock)?\.json|[\w-]{1,40}\.lock|pnpm-lock\.yaml|pyproject\.toml|setup\.(?:py|cfg)
    |requirements[\w-]{0,20}\.txt|go\.(?:mod|sum)|cargo\.toml|pom\.xml|tsconfig\.json|makefile
    |__init__\.py|conftest\.py|\.[\w.-]{1,40})$
    |^(?:src/|app/)?(?:main|index|app|lib|utils?|config|settings)\.\w+$
    |(?:^|/)(?:node_modules|site-packages|\.claude|\.git|tmp)/""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Found:
    kind: str
    label: str  # for people
    identity: str
    repo: str = ""  # of an error: the same words in another repo are another problem

    @property
    def key(self) -> str:
        return hashlib.blake2b(f"{self.kind} {self.identity}".encode(), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Place:
    """Where work was done. Without one, `#12` and `src/tax.py` could be anybody's."""

    repo: str = ""
    folder: str = ""  # stands in for an unknown repo

    @property
    def name(self) -> str:
        return "/".join(self.repo.split("/")[-2:]) or self.folder


def _numbered(project: str, number: str) -> Found:
    return Found(ISSUE, f"#{number}", f"{project.lower()}#{number}")


def issues(text: str, place: Place) -> Iterator[Found]:
    for key in _KEY.finditer(text):
        if key[1] not in _STANDARDS:
            yield Found(ISSUE, key[0], key[0])
    for project, number in _ISSUE_URL.findall(text):
        yield _numbered(project, number)
    for found in _NUMBER.finditer(text):
        before = text[max(found.start() - 20, 0) : found.start()].lower()
        # One digit is mostly a place in a list, and six are a colour.
        likely = 1 < len(found[2]) < 6 and not _SAID_OTHER.search(before)
        meant = likely or _SAID_ISSUE.search(before)
        if found[1] or (place.name and meant):
            yield _numbered(found[1] or place.name, found[2])


def scoped_issue(issue: str, place: Place) -> list[Found]:
    """A scope's `issue`, which is one whatever it looks like."""
    issue = issue.removeprefix("#")
    found = list(issues(f"issue #{issue}" if issue.isdigit() else issue, place))
    named = issue and not issue.isdigit()
    return found or ([Found(ISSUE, issue, issue.upper())] if named else [])


def commits(text: str) -> Iterator[Found]:
    for said, made in _COMMIT.findall(text):
        short = (said or made).lower()[:7]
        if made or not (said.isdigit() or said.isalpha()):
            yield Found(COMMIT, short, short)


def errors(text: str, place: Place) -> list[Found]:
    return [Found(ERROR, label, same, place.repo) for label, same in error_signatures(text)]


def relative(path: str, folder: str) -> str:
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
    return (path.removeprefix(f"{folder}/") if folder else path).removeprefix("./")


def files(paths: Iterable[str], place: Place) -> Iterator[Found]:
    for path in paths:
        path = relative(path, place.folder)[:300]
        if place.name and not _EVERYDAY.search(path):
            yield Found(FILE, path, f"{place.name} {path}")


def few(found: Iterable[Found]) -> list[Found]:
    """Each once, and no kind of which there are too many."""
    each = list({one.key: one for one in found}.values())
    kinds = [one.kind for one in each]
    return [one for one in each if kinds.count(one.kind) <= MOST[one.kind]]


def anchors_in(text: str, place: Place) -> list[Found]:
    if len(text) > 2 * READ_AT_EACH_END:
        text = f"{text[:READ_AT_EACH_END]}\n{text[-READ_AT_EACH_END:]}"
    paths = [path.rstrip(".") for path in _PATH.findall(text)]
    named = files(filter(_FILE_NAME.search, paths), place)
    return few([*issues(text, place), *commits(text), *errors(text, place), *named])
