"""The figures of docs/performance.md, beside Ultralytics. It wants a quiet machine."""

import argparse
import os
import re
from pathlib import Path

from performance import agreement, cameras, deepstream, footprint, rates, recognisers, scaling
from performance.workshop import Workshop, machine

from standwatch.engines.cache import cache_folder

ROWS = {
    "rates": rates.against_peer,
    "agreement": agreement.against_float,
    "cameras": cameras.counts,
    "held": cameras.confirmation,
    "deepstream": deepstream.against_peer,
    "recognisers": recognisers.against_st_gcn,
    "memory": footprint.memory,
    "start": footprint.start_up,
    "scaling": scaling.tenfold,
}


def rewrite(page: Path, name: str, text: str) -> None:
    """What is between a page's two comments of that name."""
    between = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    page.write_text(between.sub(lambda _: f"\n{text}\n\n", page.read_text("utf-8")), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("clips", nargs="*", type=Path, help="only time these, in place of the benchmark's own")
    option("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="all, by default")
    option("--page", type=Path, help="also put the tables in this page, and the plot beside it")
    option("--data", type=Path, default=os.environ.get("STANDWATCH_DATA"), help="the data folder")
    option("--rounds", type=int, default=3, help="of each timing")
    option("--hold", type=int, help="where `held` starts; by default at the count of `cameras`")
    option("--hold-s", type=float, default=300, help="how long `held` lasts")
    given = parser.parse_args()
    if not (given.clips or given.data):
        parser.error("give --data or set STANDWATCH_DATA, or name some clips")
    folder = cache_folder("benchmark")
    plot = given.page.with_suffix(".png") if given.page else folder / "performance.png"
    shop = Workshop(given.data, folder, plot, given.rounds, given.hold, given.hold_s)
    if given.clips:
        print(machine(), rates.on_own_clips(shop, given.clips), sep="\n\n")
        return
    for name in ["machine", *given.rows]:
        text = ROWS[name](shop) if name in ROWS else machine()
        print(f"## {name}\n\n{text}\n", flush=True)
        if given.page:
            rewrite(given.page, name, text)


if __name__ == "__main__":
    main()
