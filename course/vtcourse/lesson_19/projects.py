"""The lesson's two operator projects, as the text of their cells."""

from vtcourse.grading.cpp import cell

SQUARE_KERNEL = cell(__file__, "square_tiling.h") + cell(__file__, "square_custom.cpp")
SQUARE_HOST = cell(__file__, "square_host.cpp", "TileSquare")
SINH = "\n".join(
    [
        cell(__file__, "sinh_tiling.h"),
        cell(__file__, "sinh_host.cpp", "TileSinh"),
        cell(__file__, "sinh_custom.cpp"),
    ]
)
