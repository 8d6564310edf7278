"""Scenarios 0 and 1."""

from collections.abc import Sequence

from vtcourse.grading import Edit, Function, Predict, Wrong


def core_tiles(offset: int, length: int, tile: int) -> list[tuple[int, int]]:
    tile_num, last_tile_length = divmod(length, tile)
    tiles = [(offset + i * tile, tile) for i in range(tile_num)]
    if last_tile_length > 0:
        tiles.append((offset + tile_num * tile, last_tile_length))
    return tiles


def draw_tiles(tiles: Sequence[Sequence[int]], offset: int, length: int, tile: int) -> object:
    from vtcourse.figures.split import Split

    return Split(tiles, length, core_tiles(offset, length, tile), unit="tile", offset=offset)


def even_split(length: int, cores: int, tile: int, block: int) -> tuple[int, int, int, int]:
    aligned = (length + block - 1) // block * block
    tile_num, left = divmod(aligned, cores * tile)
    tail_blocks, left = divmod(left, cores * block)
    last_tile_length = tail_blocks * block
    return tile_num * tile + last_tile_length, tile_num, last_tile_length, left


EXERCISES = [
    Predict(
        name="even-fields",
        solution=(25_088, 7, 2688),
        hints=[
            "Start with one core's share: that is blockLength.",
            "Cut the share into tiles of 3200. tileNum counts the full ones, and the rest is the tail.",
        ],
        explanation="""
            200,704 / 8 is 25,088, which is whole blocks, so all the shares are equal. It is 7 tiles of 3200
            and 2688 more. Dealing gives the same: 7 rounds of main tiles leave 21,504, or 168 blocks a core.
        """,
        wrong=[
            Wrong((25_088, 8, 2688), misconception="tileNum counts full tiles only. The tail is extra."),
            Wrong((25_088, 7, 168), misconception="lastTileLength is in elements, not in blocks."),
            Wrong((25_088, 7, 21_504), misconception="That is left for all the cores. Each takes an eighth."),
            Wrong((22_400, 7, 2688), misconception="blockLength is the whole share, with its tail."),
        ],
    ),
    Function(
        name="core-tiles",
        solution=core_tiles,
        cases=[
            *(
                (offset, length, tile)
                for tile in (16, 32, 48)
                for length in range(0, 209, 16)
                for offset in (0, 80, length, 3 * length)
            ),
            (24, 40, 24),
            (32_000, 32_000, 3200),
            (7 * 32_512, 32_512, 3200),
        ],
        picture=draw_tiles,
        hints=[
            "`divmod(length, tile)` gives the number of main tiles and the length of the tail.",
            "Main tile i starts at `offset + i * tile`. The tail starts where the main tiles end.",
            "When the tail's length is 0, there is no tail: do not list it.",
        ],
        explanation="""
            divmod gives the struct's two fields, tileNum and lastTileLength. The main tiles are a tile apart,
            starting from the core's offset, and the tail follows them if there is one. A share of length 0
            has no tiles at all.
        """,
        wrong=[
            Wrong(
                Edit("last_tile_length > 0", "False"),
                "length=16, tile=32",
                "What is left after the main tiles needs a tile too: the tail.",
            ),
            Wrong(
                Edit("last_tile_length > 0", "True"),
                "length=0,",
                "When the main tiles cover the share exactly, there is no tail tile.",
            ),
            Wrong(
                Edit("tile, last_tile_length))", "tile, tile))"),
                "length=16, tile=32",
                "A full-size last tile runs into the next core's share. The tail is shorter.",
            ),
            Wrong(
                Edit("offset + ", ""),
                "offset=16,",
                "Offsets count from the start of the whole vector, so add the core's own.",
            ),
        ],
    ),
    Function(
        name="even-split",
        solution=even_split,
        cases=[
            *(
                (blocks * block - short, cores, tile_blocks * block, block)
                for block in (8, 16, 32)
                for cores, tile_blocks in ((1, 2), (2, 1), (3, 3), (4, 2))
                for blocks in range(1, 28)
                for short in (0, 1, block - 1)
            ),
            *((length, 8, 3200, 16) for length in (113, 256_000, 256_064, 258_112, 260_090, 260_096)),
        ],
        hints=[
            "There are three stages: round the length up to whole blocks, deal main tiles, deal blocks.",
            "Each deal is `divmod(left, cores * unit)`: the units for each core, and the elements left.",
            "The second deal gives a number of blocks, but lastTileLength is in elements.",
        ],
        explanation="""
            Rounding up comes first, so that every later cut is aligned. Then the same deal is made twice, with
            a large unit and with a small one. What is left at the end is fewer blocks than there are cores:
            none in scenarios 0 and 1.
        """,
        wrong=[
            Wrong(
                Edit("(length + block - 1) // block * block", "length"),
                "length=1,",
                "Round the length up to whole blocks first.",
            ),
            Wrong(
                Edit(
                    "divmod(left, cores * block)",
                    "divmod(left, cores)",
                    Edit("tail_blocks * block", "tail_blocks"),
                ),
                "cores=2",
                "A tail tile is whole blocks, so deal blocks, not single elements.",
            ),
            Wrong(
                Edit("tail_blocks * block", "tail_blocks"),
                "cores=1",
                "lastTileLength is in elements, not in blocks.",
            ),
            Wrong(
                Edit("tile + last_tile_length,", "tile,"),
                "cores=1",
                "blockLength is the whole share, with its tail.",
            ),
            Wrong(
                Edit("last_tile_length, left\n", "last_tile_length, left // block\n"),
                "cores=2",
                "`left` is in elements, not in blocks.",
            ),
        ],
    ),
]
