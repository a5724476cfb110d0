// TopCoder class: a recursive flood fill from every cell.
#include <bits/stdc++.h>
using namespace std;

class TrianglesBoard {
    // Removed cells are overwritten, so each pick works on a fresh copy.
    static constexpr char GONE = '.';
    vector<string> cells;
    vector<bool> swept;

    int removeCell(int row, int column) {
        char cell = exchange(cells[row][column], GONE);
        if (cell == GONE) return 0;
        int score = isdigit(cell) ? 1 : 0;
        if (cell == 'R') {
            if (swept[row]) return 0;
            swept[row] = true;
            for (int other = 0; other <= 2 * row; other++) score += removeCell(row, other);
            return score;
        }
        int step = column % 2 == 0 ? 1 : -1;
        score += spread(cell, row, column - 1);
        score += spread(cell, row, column + 1);
        return score + spread(cell, row + step, column + step);
    }

    int spread(char cell, int row, int column) {
        if (row >= int(cells.size()) || column < 0 || column > 2 * row) return 0;
        return cell == 'A' || cells[row][column] == cell ? removeCell(row, column) : 0;
    }

public:
    int maxScore(vector<string> board) {
        int best = 0;
        for (int row = 0; row < int(board.size()); row++) {
            for (int column = 0; column <= 2 * row; column++) {
                cells = board;
                swept.assign(board.size(), false);
                best = max(best, removeCell(row, column));
            }
        }
        return best;
    }
};
