# Holds regions of equal cells as bit sets, and closes the chains of R over whole rows.
import sys

rows = sys.stdin.read().split()[1:]
board = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}


def neighbours(position):
    r, c = position
    step = -1 if c % 2 else 1
    return [p for p in ((r, c - 1), (r, c + 1), (r + step, c + step)) if p in board]


def bit_set(positions):
    return sum(1 << (r * r + c) for r, c in positions)


def find_regions():
    """Each R stands alone, because it does not remove an R above or below it."""
    seen = set()
    for start, cell in board.items():
        if start in seen:
            continue
        seen.add(start)
        region = [start]
        for position in region:
            for other in neighbours(position):
                if other not in seen and board[other] == cell != "R":
                    seen.add(other)
                    region.append(other)
        yield region


regions = list(find_regions())
region_bits = {}
for region in regions:
    region_bits.update(dict.fromkeys(region, bit_set(region)))

# What each cell removes before any R goes off.
blast = dict(region_bits)
for region in regions:
    if board[region[0]] == "A":
        removed = region_bits[region[0]]
        for position in region:
            for other in neighbours(position):
                removed |= region_bits[other]
        blast.update(dict.fromkeys(region, removed))

# A row is swept once any R in it is removed.
triggers = [0] * len(rows)
sweeps = [0] * len(rows)
for (r, c), cell in board.items():
    sweeps[r] |= blast[r, c]
    if cell == "R":
        triggers[r] |= bit_set([(r, c)])
for via, trigger in enumerate(triggers):
    sweeps = [sweep | sweeps[via] if sweep & trigger else sweep for sweep in sweeps]

coloured = bit_set(p for p, cell in board.items() if cell.isdigit())
best = 0
for first_blast in set(blast.values()):
    removed = first_blast
    for trigger, sweep in zip(triggers, sweeps):
        if first_blast & trigger:
            removed |= sweep
    best = max(best, (removed & coloured).bit_count())
print(best)
