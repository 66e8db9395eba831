"""The shape of a target profile."""

from msgspec import Struct

from analyzer.manifest.gate import Atom, Scalar, Subject


class AssumedFact(Struct, frozen=True, forbid_unknown_fields=True):
    """See `Assumption` in the manifest. It applies only to versions in which its anchor is found."""

    name: str
    reason: str
    anchor: str
    """A string literal that the analysed source must hold."""
    only_if: tuple[tuple[Atom, ...], ...]
    field: Subject | None = None
    resource_type: str | None = None
    action: str | None = None


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    name: str | None = None
    default: bool = False
    """Of the built-in profiles, the one that is meant when none is named."""
    repo: str | None = None
    modules: tuple[str, ...] = ()
    """Every path that the program's module has had. Source with one of them gets this profile."""
    directory: str = ""
    """Where go.mod is. Like every path here, it starts at the repository's root."""
    main: tuple[str, ...] = ()
    """Candidate directories of the main package; the first that exists is used."""
    tag_prefix: str = ""
    """What comes before the version in a release's tag, apart from a `v`."""
    follow: dict[str, str | None] = {}
    """Imported modules to analyse too, each with its repository unless its path says where that is."""
    build_tags: tuple[str, ...] = ()
    defaults: dict[str, Scalar] = {}
    """Defaults that replace the source's own, by setting."""
    creates: tuple[str, ...] = ()
    """Kinds of resource that the program itself creates."""
    chart: tuple[str, ...] = ()
    """Candidate directories of the Helm chart; the first that exists is used."""
    crds: tuple[str, ...] = ()
    """Directories of CRD manifests."""
    published_policy: tuple[str, ...] = ()
    """Candidate files of upstream's policy; the first that exists is used."""
    assumptions: tuple[AssumedFact, ...] = ()
