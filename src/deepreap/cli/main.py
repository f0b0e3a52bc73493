"""The `deepreap` command. Each subcommand imports only what it needs, so that it starts quickly."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from deepreap import __version__
from deepreap.cli.options import checked_settings, given_settings, with_reading_options
from deepreap.errors import UserError
from deepreap.settings import DEFAULT_CACHE

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
)

Model = Annotated[Path, typer.Argument(help="A saved model, such as results/images/model.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
CacheDir = Annotated[Path, typer.Option(help="Where weights and features are kept.")]
WeightsDir = Annotated[
    Path | None, typer.Option(help="Pretrained weights, instead of Hugging Face's.")
]
CACHE = Path(DEFAULT_CACHE)


class Preset(StrEnum):
    best = "best"
    demo = "demo"
    paper = "paper"


def workflow_folder() -> Path:
    """A wheel carries its own copy of the workflow; a clone is one."""
    library = Path(__file__).parents[1]
    return library / "workflow" if (library / "workflow").is_dir() else library.parents[1]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"deepreap {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Deep-ReAP: a research tool, not a medical device."""


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    preset: Annotated[Preset | None, typer.Option(help="A packaged config.")] = None,
) -> None:
    """Run the workflow in the current folder. All other arguments go to Snakemake."""
    root, arguments = workflow_folder(), list(context.args)
    arguments = [
        part
        for each in arguments
        for part in (each.split("=", 1) if each.startswith("--configfile") else [each])
    ]
    if preset:
        # Snakemake keeps only the last --configfile, so the preset goes first in that one.
        flags = [n for n, each in enumerate(arguments) if each in ("--configfile", "--configfiles")]
        if not flags:
            arguments.append("--configfile")
        arguments.insert(
            flags[-1] + 1 if flags else len(arguments), str(root / f"config/{preset}.yaml")
        )
    os.execv(
        sys.executable,
        [sys.executable, "-m", "snakemake", "--snakefile", str(root / "Snakefile"), *arguments],
    )


@app.command()
def predict(
    model: Model,
    images: Annotated[
        Path, typer.Argument(help="An image, a folder or a zip; a table for a table's model.")
    ],
    out: Out,
    explain: Annotated[bool, typer.Option("--explain", help="Also draw heat maps.")] = False,
    cache_dir: CacheDir = CACHE,
    weights_dir: WeightsDir = None,
) -> None:
    """Score images, or a table's rows, with a saved model."""
    from deepreap.cli.predict import write_predictions

    write_predictions(model, images, out, explain, cache_dir=cache_dir, weights_dir=weights_dir)
    print(out / "predictions.csv")


@app.command()
@with_reading_options
def init(
    images: Annotated[str, typer.Argument(help="A folder or a zip.")],
    sheets: Annotated[
        list[str] | None, typer.Argument(help="Their label sheets, or the word `folders`.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("study.yaml"),
    cache_dir: Annotated[str | None, typer.Option(help="Where a zip is unpacked.")] = None,
    **options: Any,
) -> None:
    """Write a commented study.yaml that states how the data are read."""
    from deepreap.cli.init import write_study

    given = given_settings(cache_dir=cache_dir, **options) | {"images": images}
    write_study(
        given | ({"labels": sheets if len(sheets) > 1 else sheets[0]} if sheets else {}), out
    )


@app.command()
@with_reading_options
def evaluate(
    model: Model,
    images: Annotated[Path, typer.Argument(help="A folder or a zip.")],
    labels: Annotated[Path, typer.Argument(help="Their label sheet, or the word `folders`.")],
    out: Out,
    rename: Annotated[
        list[str] | None,
        typer.Option("--map", help="'MODEL LABEL=SHEET LABEL', once for each that differs."),
    ] = None,
    cache_dir: Annotated[
        Path | None, typer.Option(help="Where weights and features are kept.")
    ] = None,
    weights_dir: WeightsDir = None,
    **options: Any,
) -> None:
    """Score a saved model, with its thresholds fixed, on another labelled set."""
    from deepreap.cli.evaluate import write_evaluation

    paths: dict[str, Any] = {
        "images": images,
        "labels": labels,
        "cache_dir": cache_dir,
        "weights_dir": weights_dir,
    }
    write_evaluation(model, checked_settings(given_settings(**paths, **options)), rename or [], out)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
