"""Unpack the programs of a txtar archive. Every line keeps the number that it has in the archive."""

import re
from pathlib import Path, PurePosixPath

import yaml

IMPORTS = yaml.safe_load(Path(__file__).with_name("imports.yaml").read_text())
GO_MOD = "module example.com/app\n\ngo 1.26\n"
PRELUDE = """
var ctx = context.Background()
var cfg, _ = config.LoadDefaultConfig(ctx)
var client = ec2.NewFromConfig(cfg)

func unknown() bool { return time.Now().Unix()%2 == 0 }
"""


def programs(archive):
    """Each program's files, by path. Files under `shared/` belong to every program."""
    found = {}
    for header in re.finditer(r"^-- (\S+) --\n((?:(?!-- ).*\n)*)", archive, re.MULTILINE):
        name, _, path = header[1].partition("/")
        files = found.setdefault(name.removesuffix(".go"), {"go.mod": GO_MOD})
        path = path or "main.go"
        assert path == "go.mod" or path not in files, f"{header[1]} is there twice"
        files[path] = "\n" * archive.count("\n", 0, header.start(2)) + header[2]
        if path.endswith(".go") and not re.search(r"^package ", header[2], re.MULTILINE):
            files[path] = _completed(path, files[path])
            if path == "main.go":
                files["prelude.go"] = _completed(path, PRELUDE)
    shared = found.pop("shared", {})
    return {name: shared | files for name, files in found.items()}


def write(files, directory):
    for path, text in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(text)


def _completed(path, text):
    code = re.sub(r"//.*", "", text)
    own = set(re.findall(r'^import (?:"[^"]*/)?(\w+)(?:"| ")', code, re.MULTILINE))
    mentioned = set(re.findall(r'(?<![\w"/])(?<!\w\.)(\w+)\.[A-Z]', code))
    imports = "; ".join(f'{name} "{IMPORTS[name]}"' for name in sorted(mentioned & IMPORTS.keys() - own))
    return f"package {PurePosixPath(path).parent.name or 'main'}; import ({imports}){text}"
