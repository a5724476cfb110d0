# Mistake: also tries the mirror image, so S can be played as Z and J as L.
import sys

BOX, HEIGHT, WIDTH = 4, 6, 10


def filled_cells(lines):
    return {
        (r, c)
        for r, line in enumerate(lines)
        for c, cell in enumerate(line)
        if cell == "#"
    }


def scores(piece, board):
    surface = [
        min((r for r, c in board if c == column), default=HEIGHT)
        for column in range(WIDTH)
    ]
    for _ in range(4):
        columns = [c for _, c in piece]
        for left in range(-min(columns), WIDTH - max(columns)):
            top = min(surface[left + c] - 1 - r for r, c in piece)
            filled = board | {(top + r, left + c) for r, c in piece}
            yield sum(
                all((r, c) in filled for c in range(WIDTH)) for r in range(HEIGHT)
            )
        piece = {(c, -r) for r, c in piece}


lines = sys.stdin.read().split()
for start in range(0, len(lines), BOX + HEIGHT):
    piece = filled_cells(lines[start : start + BOX])
    board = filled_cells(lines[start + BOX : start + BOX + HEIGHT])
    mirrored = {(r, -c) for r, c in piece}
    print(max(*scores(piece, board), *scores(mirrored, board)))
