# Mistake: this TopCoder class never puts cells back, so later picks find them gone.
class TrianglesBoard:
    def maxScore(self, board):
        left = {
            (r, c): cell for r, row in enumerate(board) for c, cell in enumerate(row)
        }
        best = 0
        for pick in list(left):
            score = 0
            stack = [pick]
            while stack:
                r, c = stack.pop()
                cell = left.pop((r, c), None)
                if cell == "R":
                    stack += [(r, j) for j in range(2 * r + 1) if (r, j) in left]
                elif cell:
                    score += cell.isdigit()
                    step = -1 if c % 2 else 1
                    neighbours = (r, c - 1), (r, c + 1), (r + step, c + step)
                    stack += [p for p in neighbours if cell in ("A", left.get(p))]
            best = max(best, score)
        return best
