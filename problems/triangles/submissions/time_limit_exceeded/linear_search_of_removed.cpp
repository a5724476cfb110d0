// Too slow: searches the list of removed cells from the start at every step of every pick.
#include <algorithm>
#include <cctype>
#include <ctime>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

// Stops by itself in case nothing enforces the time limit.
constexpr std::clock_t GIVE_UP_AFTER = 20 * CLOCKS_PER_SEC;

static int score_of(const std::vector<std::string> &board, int pick_row, int pick_column) {
    std::vector<std::pair<int, int>> removed{{pick_row, pick_column}};
    int score = 0;
    for (std::size_t next = 0; next < removed.size(); next++) {
        int row = removed[next].first, column = removed[next].second;
        char cell = board[row][column];
        auto remove = [&](int r, int c) {
            if (r >= int(board.size()) || c < 0 || c > 2 * r) return;
            if (std::count(removed.begin(), removed.end(), std::pair(r, c)) > 0) return;
            if (!std::isdigit(cell) || board[r][c] == cell) removed.emplace_back(r, c);
        };
        if (std::isdigit(cell)) score++;
        if (cell == 'R') {
            for (int other = 0; other <= 2 * row; other++) remove(row, other);
        } else {
            int step = column % 2 == 0 ? 1 : -1;
            remove(row, column - 1);
            remove(row, column + 1);
            remove(row + step, column + step);
        }
    }
    return score;
}

int main() {
    int rows;
    std::cin >> rows;
    std::vector<std::string> board(rows);
    for (std::string &line : board) std::cin >> line;
    int best = 0;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column <= 2 * row; column++) {
            if (std::clock() > GIVE_UP_AFTER) return 0;
            best = std::max(best, score_of(board, row, column));
        }
    }
    std::cout << best << '\n';
}
