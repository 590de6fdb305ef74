"""`fewmark models`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from fewmark.cli import display
from fewmark.cli.options import Force, Json, ModelName
from fewmark.cli.reading import reads_files
from fewmark.cli.session import client

if TYPE_CHECKING:
    from fewmark.jobs.comparison import Comparison

app = Typer(help="Trace, compare, promote and move model versions.", no_args_is_help=True)

_Alias = Annotated[str, Option(help="The name after the @.")]
_Marks = Annotated[Path | None, Option(help="Marked rows to compare on; by default, the samples.")]


@app.command("list")
def list_models(
    name: Annotated[str | None, Argument(help="Only this model's versions.")] = None,
    json: Json = False,
) -> None:
    """List the versions, newest first."""
    with client() as fewmark:
        found = fewmark.models.list(name)
    if json:
        return display.as_json(found)
    return display.table(
        ("version", "aliases", "kind", "method", "cross-validated", "made"),
        (
            (v.version, v.aliases, v.kind, v.options.method, v.agreement, v.created_at)
            for v in found
        ),
    )


@app.command()
def show(model: ModelName, json: Json = False) -> None:
    """Say what a version was made from, and how well it agrees with people."""
    with client() as fewmark:
        found = fewmark.models.show(model)
    if json:
        return display.as_json(found)
    options = {name: getattr(found.options, name) for name in found.options.__struct_fields__}
    facts = {
        "version": found.version,
        "aliases": found.aliases,
        "kind": found.kind,
        "cross-validated": found.agreement,
        "data": f"{found.data} (SHA-256 of its rows: {found.data_digest[:12]})",
        "learnt from": f"{found.samples:,} samples and {found.unmarked:,} other texts",
        "parent": found.parent,
        "pretrained": [f"{p.name} {p.revision[:12] or '(uploaded)'}" for p in found.pretrained],
        "settings": [f"{k}={v}" for k, v in options.items() if isinstance(v, str | int | float)],
        "libraries": [f"{name} {release}" for name, release in found.libraries.items()],
        "size": f"{found.size:,} bytes",
        "made": found.created_at,
    }
    return display.table(("", ""), (fact for fact in facts.items() if fact[1]))


@app.command()
@reads_files
def compare(first: ModelName, second: ModelName, marks: _Marks = None, json: Json = False) -> None:
    """Hold two versions against the same human marks."""
    with client() as fewmark:
        compared = fewmark.models.compare(first, second, marks)
    return display.as_json(compared) if json else _show(compared)


@app.command()
@reads_files
def promote(
    model: ModelName,
    alias: _Alias = "production",
    marks: _Marks = None,
    force: Annotated[bool, Option("--force", help="Promote it even if it is worse.")] = False,
) -> None:
    """Point an alias at a version, unless it is worse than the one there now."""
    with client() as fewmark:
        version = fewmark.models.show(model).version
        if compared := fewmark.models.promote(version, alias, marks=marks, force=force):
            _show(compared)
    print(f"{version.partition(':')[0]}@{alias} is {version}.")


@app.command()
def rollback(name: str, alias: _Alias = "production") -> None:
    """Undo an alias's last promotion."""
    with client() as fewmark:
        print(f"{name}@{alias} is {fewmark.models.rollback(name, alias).version} again.")


@app.command()
def export(
    model: ModelName,
    out: Annotated[Path, Option("--out", "-o", help="The zip file to write.")],
    force: Force = False,
) -> None:
    """Write a version to one file, which holds students' text."""
    with client() as fewmark:
        version = fewmark.models.export(model, out, force=force).version
    print(f"{version} is written to {out}.")
    print("It holds students' text, from the rows that it learnt from: guard it like the answers.")


@app.command("import")
def import_model(
    file: Path,
    name: Annotated[str | None, Option(help="Store it under this name.")] = None,
    trust_remote_code: Annotated[
        bool, Option("--trust-remote-code", help="Accept a model that runs its own code.")
    ] = False,
) -> None:
    """Store an exported version."""
    with client() as fewmark:
        stored = fewmark.models.import_(file, name, trust_remote_code=trust_remote_code)
    print(f"Stored as {stored.version}.")


@app.command()
def delete(model: ModelName) -> None:
    """Delete a version's weights and samples."""
    with client() as fewmark:
        version = fewmark.models.show(model).version
        fewmark.models.delete(version)
    print(f"{version} is deleted.")


def _show(compared: "Comparison") -> None:
    rows = [(compared.first, compared.of_first), (compared.second, compared.of_second)]
    display.table(("version", "agreement with people"), rows)
