"""What a pasted URL is taken to mean. Nothing here connects to anything."""

import pytest

from hub.errors import Invalid
from hub.sources.git.addresses import (
    Address,
    label_of,
    login_of,
    read_address,
    read_branch,
    read_folder,
)

REPO = "https://example.com/acme/handbook"
LONG = "plum-orchard-seventeen"


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        (f" {REPO}/ \n", Address(REPO)),
        (f"{REPO}.git", Address(f"{REPO}.git")),
        ("HTTPS://Example.com:443/acme/handbook?tab=readme#top", Address(REPO)),
        (f"{REPO}/tree/main", Address(REPO, "main")),
        (f"{REPO}/tree/main/docs/How%20to", Address(REPO, "main", "docs/How to")),
        (f"{REPO}/blob/v1/deploy/SKILL.md", Address(REPO, "v1", "deploy/SKILL.md")),
        (f"{REPO}/sub/-/tree/main/docs?ref_type=heads", Address(f"{REPO}/sub", "main", "docs")),
        (f"{REPO}/src/branch/main/docs", Address(REPO, "main", "docs")),
        (f"{REPO}/src/tools.git", Address(f"{REPO}/src/tools.git")),
        ("https://olive@example.com/acme/handbook", Address(REPO)),
        ("https://olive:p%40ss@example.com/acme/handbook", Address(REPO, token="olive:p@ss")),
        (f"https://{LONG}@example.com/acme/handbook", Address(REPO, token=LONG)),
        (f"{REPO}?private_token={LONG}", Address(REPO, token=LONG)),
    ],
)
def test_reads_what_people_paste(pasted, meant):
    assert read_address(pasted) == meant


@pytest.mark.parametrize(
    ("pasted", "reason"),
    [
        ("ssh://git:hunter2@example.com/acme", "not a password"),
        ("olive@example.com:hunter2@example.com/acme", "Give a URL"),
        ("ssh://-oProxyCommand=true/acme", "Give a URL"),
        ("git@-oProxyCommand=true:acme", "Give a URL"),
        ("-oProxyCommand=true@example.com:acme", "Give a URL"),
        ("git@example.com:--upload-pack=true", "Give a URL"),
        ("git@example.com:acme\nother", "Give a URL"),
        ("ssh://example.com/acme%00", "Give a URL"),
        ("ssh://example.com:99999/acme", "Give a URL"),
        ("ssh://example.com:acme/handbook", "Give a URL"),
        ("ssh://[:::]/acme", "Give a URL"),
        ("git@example.com:", "Give a URL"),
        ("ext::sh -c true", "only over HTTPS and SSH"),
        ("/srv/handbook", "only over HTTPS and SSH"),
        ("C:\\srv\\handbook", "only over HTTPS and SSH"),
        ("git@localhost:acme", "private network"),
        ("git@LOCALHOST:acme", "private network"),
        ("git@[::1]:acme", "private network"),
        ("ssh://10.1.2.3:2222/acme", "private network"),
        ("http://example.com/acme/handbook", "Use HTTPS"),
        ("example.com/acme/handbook", "Give a URL"),
        ("file:///srv/handbook", "Give a URL"),
        ("git://example.com/acme/handbook", "Give a URL"),
        ("https://example.com:99999/acme", "Give a URL"),
        ("https://[/acme", "Give a URL"),
        ("https://olive:12/34@example.com/acme", "Give a URL"),
        ("https://olive:12#34@example.com/acme", "Give a URL"),
        ("https://olive:12?34@example.com/acme", "Give a URL"),
        ("https://olive:/1234@example.com/acme", "Give a URL"),
        ("https://localhost/acme", "private network"),
        ("https://127.0.0.1/acme", "private network"),
        ("https://10.1.2.3/acme", "private network"),
        ("https://[::1]/acme", "private network"),
        ("https://[::ffff:192.168.0.1]/acme", "private network"),
    ],
)
def test_refuses_with_the_cause(pasted, reason):
    with pytest.raises(Invalid, match=reason) as raised:
        read_address(pasted)
    assert raised.value.field == "url"


@pytest.mark.parametrize(
    ("pasted", "user", "path", "label"),
    [
        ("git@Example.com:acme/shop.git\n", "git", "acme/shop.git", "example.com/acme/shop"),
        ("olive@example.com:/srv/shop/", "olive", "/srv/shop", "example.com/srv/shop"),
        ("ssh://example.com:22/acme/my%20shop", "git", "/acme/my shop", "example.com/acme/my shop"),
        (
            "git+ssh://org-1@example.com:7999/~o/shop",
            "org-1",
            "~o/shop",
            "example.com:7999/~o/shop",
        ),
    ],
)
def test_reads_an_ssh_address_as_git_does(pasted, user, path, label):
    url = read_address(pasted).url
    assert (login_of(url).user, login_of(url).path, label_of(url)) == (user, path, label)


def test_the_operator_allows_a_host_or_one_of_its_ports(settings):
    settings.HUB_GIT_ALLOWED_HOSTS = ["10.1.2.3", "localhost:3000"]
    for url in (
        "git@10.1.2.3:a",
        "http://10.1.2.3/a",
        "https://10.1.2.3:8443/a",
        "http://localhost:3000/a",
    ):
        assert read_address(url) == Address(url)
    for url in (
        "git@localhost:a",
        "http://10.1.2.4/a",
        "http://localhost:3001/a",
        "https://localhost/a",
    ):
        with pytest.raises(Invalid, match="HUB_GIT_ALLOWED_HOSTS"):
            read_address(url)


def test_branches_and_folders():
    assert read_folder("./docs\\guides/") == "docs/guides"
    with pytest.raises(Invalid, match="inside the repository"):
        read_folder("docs/../..")
    with pytest.raises(Invalid, match="name of a branch"):
        read_branch("main\nother")
