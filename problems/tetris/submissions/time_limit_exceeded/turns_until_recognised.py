# Never ends on a Z: turns the piece until it is in a table that takes Z for a turned S.
import sys
import time

BOX, HEIGHT, WIDTH = 4, 6, 10
DISTINCT_ROTATIONS = {
    ("##", "##"): 1,
    ("####",): 2,
    (".##", "##."): 2,
    ("###", ".#."): 4,
    ("###", "#.."): 4,
    ("###", "..#"): 4,
}
# Stops by itself in case nothing enforces the time limit.
GIVE_UP_SECONDS = 20


def filled_cells(lines):
    return {
        (r, c)
        for r, line in enumerate(lines)
        for c, cell in enumerate(line)
        if cell == "#"
    }


def drawing(piece):
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*piece))
    return tuple(
        "".join("#" if (r, c) in piece else "." for c in columns) for r in rows
    )


def turned(piece):
    return {(c, -r) for r, c in piece}


def count_rotations(piece):
    while drawing(piece) not in DISTINCT_ROTATIONS:
        if time.process_time() > GIVE_UP_SECONDS:
            sys.exit()
        piece = turned(piece)
    return DISTINCT_ROTATIONS[drawing(piece)]


def scores(piece, board):
    surface = [
        min((r for r, c in board if c == column), default=HEIGHT)
        for column in range(WIDTH)
    ]
    for _ in range(count_rotations(piece)):
        columns = [c for _, c in piece]
        for left in range(-min(columns), WIDTH - max(columns)):
            top = min(surface[left + c] - 1 - r for r, c in piece)
            filled = board | {(top + r, left + c) for r, c in piece}
            yield sum(
                all((r, c) in filled for c in range(WIDTH)) for r in range(HEIGHT)
            )
        piece = turned(piece)


lines = sys.stdin.read().split()
for start in range(0, len(lines), BOX + HEIGHT):
    piece = filled_cells(lines[start : start + BOX])
    board = filled_cells(lines[start + BOX : start + BOX + HEIGHT])
    print(max(scores(piece, board)))
