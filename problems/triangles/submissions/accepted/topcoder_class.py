# TopCoder class: merges cells that remove each other, then searches the smaller graph.
from collections import Counter, defaultdict


def removals(board):
    """Yields (x, y) where x removes y. The first R of a row sweeps it for all the others."""
    for r, row in enumerate(board):
        for c, cell in enumerate(row):
            if cell == "R":
                first = row.index("R")
                for other in range(len(row)) if c == first else [first]:
                    yield (r, c), (r, other)
                continue
            step = -1 if c % 2 else 1
            for i, j in (r, c - 1), (r, c + 1), (r + step, c + step):
                if i < len(board) and 0 <= j <= 2 * i and cell in ("A", board[i][j]):
                    yield (r, c), (i, j)


class TrianglesBoard:
    def maxScore(self, board):
        cells = [(r, c) for r, row in enumerate(board) for c in range(len(row))]
        parent = {cell: cell for cell in cells}

        def group_of(cell):
            while parent[cell] != cell:
                parent[cell] = parent[parent[cell]]
                cell = parent[cell]
            return cell

        edges = set(removals(board))
        for source, target in edges:
            if (target, source) in edges:
                parent[group_of(source)] = group_of(target)
        removes = defaultdict(set)
        for source, target in edges:
            removes[group_of(source)].add(group_of(target))
        worth = Counter(group_of((r, c)) for r, c in cells if board[r][c].isdigit())

        best = 0
        ever_removed = set()
        for pick in map(group_of, cells):
            if pick in ever_removed:
                continue
            removed = {pick}
            frontier = {pick}
            while frontier:
                frontier = set().union(*(removes[g] for g in frontier)) - removed
                removed |= frontier
            ever_removed |= removed
            best = max(best, sum(worth[group] for group in removed))
        return best
