import io
import random

import pytest

from hub.errors import Invalid
from hub.text import decoding
from hub.text.decoding import decode, encoding_warnings, is_text, read_chunks, read_lines

CHINESE = (
    "发布之前先运行全部测试，然后更新版本号。\r\n如果测试失败，不要合并这个分支，先找到根本原因。\n"
)
MIXED = "Deploy with café ☕ 部署 🚀\r\nthen rest\n"


def streamed(stream):
    return read_lines(read_chunks(iter(lambda: stream.read(65536), b"")))


def lines(data: bytes) -> list[tuple[int, str | None]]:
    return list(streamed(io.BytesIO(data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "gb18030"])
def test_a_byte_order_mark_is_obeyed_and_dropped(encoding):
    assert decode(f"\ufeff{MIXED}".encode(encoding)) == MIXED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("", "utf-8"),
        (MIXED, "utf-8"),
        (MIXED, "utf-16-le"),
        (MIXED, "utf-16-be"),
        (CHINESE, "utf-16-le"),
        (CHINESE, "utf-16-be"),
        ("每一个分支都要有一个测试。\n", "utf-16-le"),
        ("数据库每天凌晨备份一次", "utf-16-le"),
        ("数据库每天凌晨备份。", "utf-16-le"),
        ("请用 git 恢复快照，不要重启", "utf-16-be"),
        (CHINESE, "gb18030"),
        ("name: 部署\n", "gb18030"),
        ("Build — test → ship 🚀", "gb18030"),
        ("Größe", "cp1252"),
        ("naïve", "cp1252"),
        ("A configuração não está pronta", "cp1252"),
        ("It’s “done” – 5 €", "cp1252"),
        ("\x1b[32mpassed\x1b[0m\x0c", "utf-8"),
    ],
)
def test_an_encoding_without_a_mark_is_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Перед выпуском запустите все тесты и обновите номер версии", "cp1251"),
        ("リリースの前にすべてのテストを実行して、バージョン番号を更新してください。", "cp932"),
        (
            "배포하기 전에 모든 테스트를 실행하고 버전 번호를 올린 다음 변경 기록을 작성하세요.",
            "cp949",
        ),
    ],
)
def test_another_encoding_is_refused_and_not_misread(text, encoding):
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        decode(text.encode(encoding))


@pytest.mark.parametrize(
    ("text", "encoding", "guess"),
    [
        ("데이터베이스는 매일 밤 백업됩니다.", "euc-kr", "GB18030"),
        ("会議は月曜日です。", "euc-jp", "GB18030"),
        ("Kopia jest tworzona każdej nocy. Hasło zmień w środę.", "cp1250", "Windows-1252"),
        ("Größe", "cp1252", "Windows-1252"),
        (CHINESE, "gb18030", None),
        ("数据库每天凌晨备份一次", "gb18030", None),
        ("Build — test → ship 🚀", "gb18030", None),
        (MIXED, "utf-8", None),
        (MIXED, "utf-16-le", None),
    ],
)
def test_a_guess_is_named(text, encoding, guess):
    warnings = encoding_warnings("a.txt", text.encode(encoding))
    assert [f"read as {guess}," in one for one in warnings] == [True] * bool(guess)


def test_damaged_utf8_names_the_line():
    with pytest.raises(Invalid, match="UTF-8, but line 2"):
        decode(CHINESE.encode()[:-3])


@pytest.mark.parametrize(
    "data", [b"%PDF-1.4\n", b"\x89PNG\r\n", b"\0" * 64, b"\0\1\2", random.Random(1).randbytes(999)]
)
def test_binary_is_not_text(data):
    assert not is_text(data)
    with pytest.raises(Invalid, match="binary"):
        decode(data)


def test_a_stray_nul_is_dropped():
    assert is_text(b"abc\0def\n")
    assert decode(b"abc\0def\n") == "abcdef\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_keep_their_numbers(encoding, ending):
    long = "部" * 100_000
    text = ending.join(["one\u2028still one", "", "  ", f'"{"x" * 70_000}"', long])
    assert lines(text.encode(encoding)) == [
        (1, "one\u2028still one"),
        (4, f'"{"x" * 70_000}"'),
        (5, long),
    ]


def test_a_line_in_another_encoding_or_in_none_does_not_affect_the_others():
    data = "é\n".encode() + "café au lait\n".encode("cp1252") + b"\x81\x8d\x81 \nlast"
    assert lines(data) == [(1, "é"), (2, "café au lait"), (3, None), (4, "last")]


def test_an_overlong_line_is_skipped(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINE", 100_000)
    assert lines(b"a\n" + b"x" * 300_000 + b"\nb") == [(1, "a"), (2, None), (3, "b")]


def test_lines_are_streamed():
    stream = io.BytesIO(b"line\n" * 1_000_000)
    assert next(streamed(stream)) == (1, "line")
    assert stream.tell() < 100_000
