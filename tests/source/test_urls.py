import pytest

from analyzer.source.urls import permalink, repository_of_module, scrub, web_address, without_credentials


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/o/r",
        "https://GitHub.com/o/r.git/",
        "https://secret@github.com/o/r",
        "https://me:se@cr/et@github.com/o/r.git",
        "https://github.com/o/r?token=secret",
        "ssh://git:secret@github.com:22/o/r.git",
        "git@github.com:o/r.git",
    ],
)
def test_every_spelling_has_one_address_and_no_secret(url):
    assert web_address(url) == "https://github.com/o/r"
    assert "cr" not in without_credentials(url)
    assert "cr" not in scrub(f"unable to access '{url}'", url)


def test_what_is_not_a_secret_stays():
    for url in ("ssh://git@host:22/r", "file:///home/a@b/r", "https://host:8443/team/r@2", "git@host:r"):
        assert without_credentials(url) == url


@pytest.mark.parametrize(
    ("repo", "link"),
    [
        ("https://github.com/o/r", "https://github.com/o/r/blob/abc/a%20b/c%23.go#L7"),
        ("https://gitlab.example.com/o/r", "https://gitlab.example.com/o/r/-/blob/abc/a%20b/c%23.go#L7"),
        ("https://git.example.com/github/r", None),
        (None, None),
    ],
)
def test_permalinks(repo, link):
    assert permalink(repo, "abc", "a b/c#.go", 7) == link


def test_only_known_hosts_are_derived_from_a_module_path():
    assert repository_of_module("github.com/o/r/sub/v2") == "https://github.com/o/r"
    assert repository_of_module("example.com/o/r") is None
    assert repository_of_module("github.com/../r") is None
