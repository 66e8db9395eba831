"""Repository URLs: without their credentials, as web pages, and as permalinks."""

import re
from urllib.parse import quote

_USER = re.compile(r"^(?P<scheme>[a-z][a-z0-9+.-]*://)(?P<user>[^:/@]*)(?::(?!\d+/).*)?@", re.IGNORECASE)
_HOSTED = re.compile(
    r"(?:https?://(?P<web>[\w.:-]+)/|(?:ssh|git)://(?:[^@/]+@)?(?P<ssh>[\w.-]+)(?::\d+)?/|[\w.-]+@(?P<scp>[\w.-]+):/?)"
    r"(?P<path>.+?)(?:\.git)?/*",
    re.IGNORECASE,
)
_LINE_PAGES = {
    "github": "{repo}/blob/{commit}/{path}#L{line}",
    "gitlab": "{repo}/-/blob/{commit}/{path}#L{line}",
    "bitbucket.org": "{repo}/src/{commit}/{path}#lines-{line}",
    "codeberg.org": "{repo}/src/commit/{commit}/{path}#L{line}",
}
_MODULE_HOST = re.compile(r"(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)(?:/\w[\w.-]*|/-[\w.-]+){2}(?=/|$)")


def is_url(place: str) -> bool:
    """As git decides it: a colon before any slash, and not a Windows drive."""
    return re.match(r"[^/\\]{2,}:", place) is not None


def without_credentials(url: str) -> str:
    """An SSH user's name stays, since it is no secret and selects the account; over HTTP it may be a token."""

    def keep(match: re.Match[str]) -> str:
        return f"{match['scheme']}{match['user']}@" if "ssh" in match["scheme"].lower() else match["scheme"]

    return _USER.sub(keep, url).partition("?")[0] if "://" in url else url


def scrub(text: str, url: str) -> str:
    """`text`, which git wrote about `url`, with no piece of the URL's credentials."""
    kept = set(re.split("[:/@?&=]", without_credentials(url)))
    secrets = {piece for piece in re.split("[:/@?&=]", url) if piece and piece not in kept}
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return text


def web_address(url: str) -> str | None:
    """The one spelling of a hosted repository, whichever protocol reaches it; None for a local one."""
    match = _HOSTED.fullmatch(without_credentials(url))
    if not match:
        return None
    scheme = "http" if url.lower().startswith("http://") else "https"
    return f"{scheme}://{(match['web'] or match['ssh'] or match['scp']).lower()}/{match['path']}"


def permalink(repo: str | None, commit: str, path: str, line: int) -> str | None:
    """None where the host's page layout is not known."""
    host = repo.split("/")[2] if repo else ""
    page = next((page for name, page in _LINE_PAGES.items() if name in host), None)
    return page and page.format(repo=repo, commit=commit, path=quote(path), line=line)


def repository_of_module(module: str) -> str | None:
    """Where a module's path itself names its repository."""
    match = _MODULE_HOST.match(module)
    return f"https://{match[0]}" if match else None
