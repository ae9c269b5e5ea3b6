"""CSV files as spreadsheets save them: any usual separator, a title above the header, and empty rows."""

import csv
import io
from collections.abc import Iterator, Mapping
from pathlib import Path

from doorstep.core.errors import DataError, describe

_SEPARATORS = ",;\t|"
_MOST_BYTES = 64 * 2**20


def read_rows(
    path: Path, *needed: set[str], aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the cells of each row below the header, which is the first line that names one set of columns.

    A column's name is lowered, and then replaced by what `aliases` has for it, unless that column is there too.
    """

    def columns(cells: list[str]) -> list[str]:
        names = [" ".join(cell.lower().split()) for cell in cells]
        return [name if (other := (aliases or {}).get(name, name)) in names else other for name in names]

    try:
        if path.stat().st_size > _MOST_BYTES:
            raise DataError(f"{path}: larger than the limit of 64 MB")
        text = path.read_text(encoding="utf-8-sig")
        for separator in _SEPARATORS:
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            header = next((names for names in map(columns, reader) if any(each <= set(names) for each in needed)), None)
            if header:
                break
        else:
            wanted = ", or ".join(" and ".join(f"'{name}'" for name in sorted(each)) for each in needed)
            raise DataError(f"{path}: no header row with the columns {wanted}")
        meant = set((aliases or {}).values()).union(*needed)
        if twice := [name for name in meant if header.count(name) > 1]:
            raise DataError(f"{path}, line {reader.line_num}: the column '{twice[0]}' is there twice")
        for cells in ([cell.strip() for cell in cells] for cells in reader):
            if any(cells[len(header) :]):
                raise DataError(f"{path}, line {reader.line_num}: more cells than columns; quote the '{separator}'")
            if any(cells) and columns(cells) != header:
                yield reader.line_num, dict(zip(header, cells + [""] * len(header), strict=False))
    except OSError as error:
        raise DataError(f"{path}: {describe(error)}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    except csv.Error as error:
        raise DataError(f"{path}: not a CSV file: {error}") from error


def write_rows(path: Path, rows: list[dict[str, str]]) -> None:
    """A cell that a spreadsheet would run as a formula gets an apostrophe."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        writer.writerows({name: "'" * is_formula(cell) + cell for name, cell in row.items()} for row in rows)


def is_formula(cell: str) -> bool:
    return cell.startswith(("=", "+", "-", "@", "\t", "\r"))
