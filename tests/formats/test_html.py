import pytest

from tests.formats.documents import MASK, TOKEN, assert_not_kept, read, refusal

PAGE = """<!doctype html><title>Runbook - Acme Docs</title><style>p {color: red}</style>
<nav><a href="/">Home</a></nav><script>track()</script>
<h1>Runbook</h1><p>Set <code>max_size</code> as the <a href="setup guide.html?x=1#top">guide</a>
says, then see <a href="#s">below</a>.<p hidden>Unseen
<h2 id="s">Steps<a href="#s">¶</a></h2>
<ol start="3"><li>Tag<ul><li><b>main</b> only</ul><li><input type="checkbox" checked> Ship</ol>
<table><tr><th>Region<th>Owner<tr><td rowspan="2">eu<td>Olive<tr><td>Theo</table>
<pre><code class="language-sh">make ship &amp;&amp;
  echo done</code></pre><img src="flow.png" alt="Flow"><footer>Copyright</footer>"""


def test_headings_lists_tables_code_and_links_survive_and_clutter_does_not():
    page, warnings = read("runbook.html", PAGE)
    assert (page.title, page.data, warnings) == ("Runbook", PAGE.encode(), [])
    assert page.text == (
        "# Runbook\n\n"
        "Set `max_size` as the [guide](setup%20guide.html#top) says, then see [below](#Steps).\n\n"
        "## Steps\n\n3. Tag\n   - **main** only\n4. [x] Ship\n\n"
        "| Region | Owner |\n| --- | --- |\n| eu | Olive |\n| eu | Theo |\n\n"
        "```sh\nmake ship &&\n  echo done\n```\n\n![Flow](flow.png)\n"
    )


def word_item(level, bullet, text):
    bullet = f'<span style="mso-list:Ignore">{bullet}</span>'
    return f'<p style="mso-list:l0 level{level} lfo1">{bullet}{text}</p>'


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (word_item(1, "1.", "a") + word_item(2, "o", "b"), "1. a\n   - b"),
        ('<ol class="n"><li>a</li></ol><ol class="n"><li>b</li></ol>', "1. a\n2. b"),
        ('<div class="confluence-information-macro"><p>Mind</p></div>', "> Mind"),
        ("<table><tr><td><h2>a</h2></td><td><p>b</p></td></tr></table>", "## a\n\nb"),
        ("<p>Menu</p><main><p>a</p></main>", "a"),
        ("<p># a *b* [[c]] &lt;d&gt; max_size", r"\# a \*b\* \[\[c]] \<d> max_size"),
        ('<a href="javascript:alert(1)">a</a>', "a"),
        ("<p>10<sup>2</sup> 部署\n之前", "10^2 部署之前"),
        ("<div>" * 2000 + "a", "a"),
    ],
    ids=range(9),
)
def test_markup_reads_as_it_is_meant(html, text):
    assert read("a.htm", html)[0].text == f"{text}\n"


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ('<h1 id="title-heading">Ops : Plan</h1><h1>Goals</h1>', "Plan"),
        ("<title>Plan | Acme Docs</title><h1>Acme Docs</h1><h2>Goals</h2>", "Plan"),
        ("<title>Plan</title><h1>Goals</h1><h1>Risks</h1>", "Plan"),
        ("<title>Untitled Document</title><p>Words", "file"),
    ],
)
def test_the_title_is_the_pages_own(html, title):
    assert read("file.html", html)[0].title == title


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("部署之前请先备份数据库。", "gb18030", "gb2312"),
        ("部署之前请先备份数据库。", "utf-8", "gb2312"),
        ("部署之前请先备份数据库。", "utf-16", "gb2312"),
        ("デプロイの前に", "cp932", "Shift_JIS"),
        ("Резервная копия", "cp1251", "windows-1251"),
        ("“Caf\xe9”", "cp1252", "iso-8859-1"),
    ],
)
def test_a_declared_encoding_counts_unless_the_bytes_are_unicode(text, encoding, declared):
    data = f'<meta charset="{declared}">\r\n<p>{text}</p>'.encode(encoding)
    page, _ = read("a.html", data)
    assert (page.text, page.data) == (f"{text}\n", data)


def test_a_page_that_scripts_fill_in_is_kept_with_a_warning():
    page, [warning] = read("a.html", "<title>App</title><div id=app></div><script>go()</script>")
    assert (page.title, page.text) == ("App", "")
    assert "shows no text" in warning


def test_secrets_are_masked_in_the_markup():
    html = f'<meta charset="gbk"><script>key = "{TOKEN}"</script><p>令牌 {TOKEN}</p><p>Next</p>'
    page, [warning] = read("a.html", html.encode("gbk"))
    assert page.data == html.replace(TOKEN, MASK).encode("utf-8-sig")
    assert page.text == f"令牌 {MASK}\n\nNext\n"
    assert warning.startswith("Secrets were masked in a.html")
    assert read("a.html", page.data) == (page, [])


@pytest.mark.parametrize(
    "html",
    [
        f"<p>{TOKEN[:9]}<b>{TOKEN[9:]}</b>",
        f"<p>{TOKEN[:9]}<wbr>{TOKEN[9:]}",
        f'<p title="{TOKEN.replace("_", "&#95;")}">Words',
        '<script>password = "ab<c9!Xq7"</script><p>Words',
    ],
    ids=["tags", "break", "entities", "script"],
)
def test_a_page_whose_secret_cannot_be_masked_in_place_is_not_kept(html):
    assert assert_not_kept("a.html", html).text in (f"{MASK}\n", "Words\n")


def test_endless_nesting_is_refused():
    assert "nested too deeply" in refusal("a.html", "<div>" * 200_000)


def test_limits_of_time_and_memory_name_their_settings(settings):
    html = "<p>Some <b>words</b></p>" * 20_000
    settings.HUB_MAX_CONVERT_SECONDS = 0.05
    assert "HUB_MAX_CONVERT_SECONDS" in refusal("a.html", html)
    settings.HUB_MAX_CONVERT_MEMORY = 1 << 20
    assert "HUB_MAX_CONVERT_MB" in refusal("a.html", html)
