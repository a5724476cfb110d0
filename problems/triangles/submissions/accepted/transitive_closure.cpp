// Warshall's transitive closure of "removes", with one bit set for each cell.
#include <algorithm>
#include <bitset>
#include <iostream>
#include <string>
#include <vector>

using Cells = std::bitset<50 * 50>;

static int cell_number(int row, int column) { return row * row + column; }

int main() {
    int rows;
    std::cin >> rows;
    std::string cells;
    for (std::string line; std::cin >> line;) cells += line;

    std::vector<Cells> removes(cells.size());
    Cells coloured;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column <= 2 * row; column++) {
            int from = cell_number(row, column);
            coloured[from] = cells[from] != 'A' && cells[from] != 'R';
            removes[from].set(from);
            if (cells[from] == 'R') {
                for (int c = 0; c <= 2 * row; c++) removes[from].set(cell_number(row, c));
                continue;
            }
            int step = column % 2 == 0 ? 1 : -1;
            std::pair<int, int> neighbours[] = {
                {row, column - 1}, {row, column + 1}, {row + step, column + step}};
            for (auto [r, c] : neighbours) {
                if (r >= rows || c < 0 || c > 2 * r) continue;
                int to = cell_number(r, c);
                if (cells[from] == 'A' || cells[from] == cells[to]) removes[from].set(to);
            }
        }
    }

    for (std::size_t via = 0; via < cells.size(); via++) {
        for (Cells &reached : removes) {
            if (reached[via]) reached |= removes[via];
        }
    }
    std::size_t best = 0;
    for (const Cells &reached : removes) best = std::max(best, (reached & coloured).count());
    std::cout << best << '\n';
}
