// Mistake: puts the piece wherever it fits, even where it could not fall or would not stop.
#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

constexpr int SETS = 5, BOX = 4, HEIGHT = 6, WIDTH = 10;
using Piece = std::vector<std::pair<int, int>>;
using Board = std::array<std::string, HEIGHT>;

static bool fits(const Board &board, const Piece &piece, int top, int left) {
    return std::all_of(piece.begin(), piece.end(), [&](auto cell) {
        int row = top + cell.first, column = left + cell.second;
        if (row < 0 || row >= HEIGHT || column < 0 || column >= WIDTH) return false;
        return board[row][column] == '.';
    });
}

static int rows_completed(Board board, const Piece &piece, int top, int left) {
    if (!fits(board, piece, top, left)) return 0;
    for (auto [row, column] : piece) board[top + row][left + column] = '#';
    return std::count(board.begin(), board.end(), std::string(WIDTH, '#'));
}

int main() {
    for (int set = 0; set < SETS; set++) {
        Piece piece;
        for (int i = 0; i < BOX * BOX; i++) {
            char cell;
            std::cin >> cell;
            if (cell == '#') piece.emplace_back(i / BOX, i % BOX);
        }
        Board board;
        for (std::string &line : board) std::cin >> line;

        int best = 0;
        for (int turns = 0; turns < 4; turns++) {
            for (int left = 1 - BOX; left < WIDTH; left++) {
                for (int top = 1 - BOX; top < HEIGHT; top++) {
                    best = std::max(best, rows_completed(board, piece, top, left));
                }
            }
            for (auto &cell : piece) cell = {cell.second, BOX - 1 - cell.first};
        }
        std::cout << best << '\n';
    }
}
