"""`fewmark judges`."""

from json import loads
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option, Typer, prompt

from fewmark.cli import display
from fewmark.cli.options import Json
from fewmark.cli.session import client, note

app = Typer(help="Add language models as second readers.", no_args_is_help=True)

_Name = Annotated[str, Argument(help="The judge's name.")]


@app.command()
def add(
    name: _Name,
    model: Annotated[str, Option(help="The model's id on the server, or on Hugging Face.")],
    url: Annotated[
        str | None, Option(help="An OpenAI-compatible server. Without one, our workers run it.")
    ] = None,
    ask_key: Annotated[bool, Option("--ask-key", help="Type in its API key.")] = False,
    concurrency: Annotated[int | None, Option(help="The most requests at a time: 32.")] = None,
    timeout: Annotated[float | None, Option(help="Seconds to wait for a reply: 120.")] = None,
    context: Annotated[int | None, Option(help="The tokens that it can read: 4000.")] = None,
    extra: Annotated[
        str | None, Option(metavar="JSON", help="Fields to add to each request.")
    ] = None,
) -> None:
    """Add a judge. It is sent nothing until a job names it."""
    fields, key = _json(extra), prompt("API key", hide_input=True, err=True) if ask_key else None
    with client() as fewmark:
        judge = fewmark.judges.add(
            name,
            model,
            url,
            api_key=key,
            concurrency=concurrency,
            timeout=timeout,
            context=context,
            extra=fields,
        )
    print(f"A job given `--judge {name}` will send students' texts to {judge.destination}.")
    print(f"`fewmark judges test {name}` tries it on made-up answers.")


@app.command("list")
def list_judges(json: Json = False) -> None:
    """List the judges."""
    with client() as fewmark:
        found = fewmark.judges.list()
    if json:
        return display.as_json(found)
    return display.table(
        ("judge", "model", "runs at", "added"),
        ((j.name, j.model, j.url or j.destination, j.created_at) for j in found),
    )


@app.command()
def test(name: _Name) -> None:
    """Have a judge mark four made-up answers."""
    with client() as fewmark:
        tried = fewmark.judges.test(name)
    display.table(
        ("answer", "right mark", "its mark", "its reply"),
        (
            (t.answer, t.expected, "" if t.mark is None else f"{t.mark:g}", _one_line(t.reply))
            for t in tried
        ),
    )
    if any(t.mark is None for t in tried):
        note("Not all its replies give a plain mark. Such rows would be decided without it.")
        raise Exit(1)


@app.command()
def delete(name: _Name) -> None:
    """Delete a judge, and its key."""
    with client() as fewmark:
        fewmark.judges.delete(name)
    print(f"The judge {name} is deleted.")


def _json(text: str | None) -> Any:
    try:
        return None if text is None else loads(text)
    except ValueError as error:
        raise BadParameter(f"it is not JSON: {error}", param_hint="--extra") from None


def _one_line(reply: str | None) -> str:
    return " ".join((reply or "").split())[:100]
