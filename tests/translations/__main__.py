"""Updates the Chinese edition and lists what it lacks: `python -m tests.translations [NAME ...]`."""

import argparse

from tests.translations.catalogues import catalogues


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="a part of a catalogue's name, as 05 or views"
    )
    parser.add_argument("--list", action="store_true", help="only count what is lacking, and write nothing")
    options = parser.parse_args()
    every = catalogues()
    if unknown := [name for name in options.names if not any(name in it.name for it in every)]:
        parser.error(f"no catalogue has {unknown[0]} in its name: {', '.join(it.name for it in every)}")
    chosen = [it for it in every if any(name in it.name for name in options.names or [""])]
    if not options.list:
        # A message takes its translation along when it moves to another part.
        shared = {text: said for it in every if not it.original for text, said in it.chinese().items()}
        for it in chosen:
            it.update({} if it.original else shared)
        for it in every:  # all of them, since a new one changes the others' links
            if it.original and it.path.exists():
                it.build()
    lacking = 0
    for it in chosen:
        if faults := it.faults():
            lacking += len(faults)
            print(f"{it.name}: {len(faults)} of {len(it.english)} to do")
            for text, fault in faults.items() if not options.list else ():
                print(f"  {fault}: {text[:70]!r}")
    print(f"{lacking} to do, of {sum(len(it.english) for it in chosen)}")
    return bool(lacking)


if __name__ == "__main__":
    raise SystemExit(main())
