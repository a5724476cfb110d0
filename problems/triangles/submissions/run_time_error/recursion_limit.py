# Crashes: labels regions recursively, so a long one exceeds Python's recursion limit.
import sys

rows = sys.stdin.read().split()[1:]
board = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}
region_of = {}


def targets(position):
    r, c = position
    if board[position] == "R":
        return [(r, other) for other in range(2 * r + 1)]
    step = -1 if c % 2 else 1
    neighbours = (r, c - 1), (r, c + 1), (r + step, c + step)
    return [p for p in neighbours if p in board and board[position] in ("A", board[p])]


def label(position, region):
    region_of[position] = region
    for other in targets(position):
        if other not in region_of and board[other] == board[position]:
            label(other, region)


for position in board:
    if position not in region_of:
        label(position, position)

removes = {region: set() for region in region_of.values()}
worth = dict.fromkeys(removes, 0)
for position, region in region_of.items():
    removes[region].update(region_of[other] for other in targets(position))
    worth[region] += board[position].isdigit()

best = 0
ever_removed = set()
for pick in removes:
    if pick in ever_removed:
        continue
    removed = {pick}
    frontier = {pick}
    while frontier:
        frontier = set().union(*(removes[region] for region in frontier)) - removed
        removed |= frontier
    ever_removed |= removed
    best = max(best, sum(worth[region] for region in removed))
print(best)
