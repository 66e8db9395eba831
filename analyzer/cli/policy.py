"""`callpath policy`: the least-privilege policy."""

from argparse import ArgumentParser, Namespace

from analyzer.cli.config import add_config_options, config_of
from analyzer.cli.options import VERSION_HELP, add_output_options, add_source_options, load_manifest
from analyzer.cli.output import write_output
from analyzer.cli.policies import add_value_options
from analyzer.errors import CallpathError
from analyzer.iam.least import least_policy
from analyzer.iam.place import Place
from analyzer.render.policy import policy_cloudformation, policy_json, policy_terraform
from analyzer.render.style import tell


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("versions", nargs="+", metavar="VERSION", help=f"{VERSION_HELP}; several give the union")
    add_config_options(parser)
    add_value_options(parser)
    add_output_options(parser, ("json", "terraform", "cloudformation"))
    add_source_options(parser)


def run(args: Namespace) -> int:
    manifests = [load_manifest(args, version) for version in args.versions]
    deployments = config_of(args).rollout(manifests)
    for warning in dict.fromkeys(str(each) for deployment in deployments for each in deployment.warnings):
        tell("warning", warning)
    draft = least_policy(deployments, Place.of(args.region, args.account), dict(args.var))
    if not draft.statements:
        raise CallpathError("this deployment needs no permission, and IAM takes no empty policy")
    source = manifests[0].source
    name = source.target or source.main.rpartition("/")[2]
    versions = " and ".join(filter(None, (manifest.source.ref for manifest in manifests)))
    comments = [f"The least-privilege policy for {f'{name} {versions}'.strip()}, written by callpath.", *draft.notes]
    if args.format == "json":
        content, warnings = policy_json(draft.statements)
    else:
        writer = policy_terraform if args.format == "terraform" else policy_cloudformation
        content, warnings = writer(draft.statements, name, comments), []
    write_output(content, args.output)
    for label, messages in (("note", draft.notes), ("warning", warnings)):
        for message in messages:
            tell(label, message)
    return 0
