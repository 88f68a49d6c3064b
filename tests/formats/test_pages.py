"""Pages as people save them, and a folder of every format through an import."""

import pytest

from tests.cast import run_jobs
from tests.formats.documents import MASK, TOKEN, at, docx, paragraph, pdf, read, refusal, saved

NOTE = "---\ntitle: 发布手册\n---\n部署之前请先备份数据库，然后通知值班的同事。\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_read_alike_and_keep_their_bytes(encoding, ending):
    data = NOTE.replace("\n", ending).encode(encoding)
    page, warnings = read("a.md", data)
    assert (page.title, page.summary) == ("发布手册", NOTE.splitlines()[-1])
    assert (page.text.replace("\r\n", "\n"), page.data, warnings) == (NOTE, data, [])


@pytest.mark.parametrize("path", ["kb/a.txt", "kb/a.html", "backup/SKILL.md"])
def test_the_report_names_a_guessed_encoding(owner, path):
    text = "---\nname: backup\ndescription: Kopia jest tworzona każdej nocy.\n---\nHasło.\n"
    report = owner.upload({path: text.encode("cp1250")})
    assert str(report).count("was read as Windows-1252, which is a guess") == 1


@pytest.mark.parametrize("ending", [".txt", ".html"])
def test_a_name_from_macos_gives_the_same_title(ending):
    assert read(f"Cafe\u0301{ending}", "Words")[0].title == "Caf\xe9"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Резервная копия нужна всегда.".encode("cp1251"), "Save it as UTF-8"),
        ("One\nTwo".encode("utf-16")[:-1], "UTF-16-LE, but line 2 is damaged"),
        (b"%PDF-1.7\n", "binary, not text"),
    ],
)
def test_text_that_cannot_be_read_names_the_cause(data, cause):
    assert cause in refusal("a.txt", data)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "gb18030"])
def test_a_secret_is_masked_in_any_encoding(encoding):
    page, [warning] = read("a.txt", f"推送时使用 {TOKEN}\n".encode(encoding))
    assert page.text == page.data.decode() == f"推送时使用 {MASK}\n"
    assert warning.startswith("Secrets were masked in a.txt")


def test_an_import_keeps_originals_and_fails_bad_files_alone(owner):
    good = {
        "a.pdf": saved(pdf(at(50, 700, "Apricots ripen in June."))),
        "b.docx": docx(paragraph("Blackberries ripen in August.")),
        "c.html": "<p>Cherries ripen in July.".encode("utf-16"),
    }
    others = {"cut.pdf": good["a.pdf"][:200], "secret.docx": docx(paragraph(f"Use {TOKEN}"))}
    answer = owner.upload(good | others, kind="wiki", name="Orchard")
    run_jobs()
    files = {file["path"]: file for file in answer["files"]}
    assert [path for path, file in files.items() if file["result"] != "added"] == ["cut.pdf"]
    assert "damaged or cut off" in files["cut.pdf"]["detail"]
    assert files["secret.docx"]["warnings"][0].startswith("secret.docx holds a secret")

    address = f"/api/v1/assets/{files['a.pdf']['asset']}/files/"
    assert {path: owner.client.get(address + path).content for path in good} == good
    stand_in = owner.client.get(address + "secret.docx")
    assert stand_in.content.decode().endswith(f"---\nUse {MASK}\n")
    assert stand_in["Content-Disposition"] == 'attachment; filename="secret.docx.md"'
    assert owner.search("blackberries", kinds=["wiki"])[0]["title"] == "b"
