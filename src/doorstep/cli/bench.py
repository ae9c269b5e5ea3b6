import typer

bench = typer.Typer(help="Measure CPU time, wall time and memory, beside the peers.", no_args_is_help=True)
