/* Recursive flood fill from every cell, sweeping each row at most once a pick. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ROWS = 50 };

static int rows;
static char board[MAX_ROWS][2 * MAX_ROWS];
static bool removed[MAX_ROWS][2 * MAX_ROWS];
static bool swept[MAX_ROWS];

static int remove_cell(int row, int column) {
    if (removed[row][column]) return 0;
    removed[row][column] = true;
    char cell = board[row][column];
    int score = cell != 'A' && cell != 'R';
    if (cell == 'R') {
        if (swept[row]) return 0;
        swept[row] = true;
        for (int other = 0; other <= 2 * row; other++) score += remove_cell(row, other);
        return score;
    }
    int step = column % 2 == 0 ? 1 : -1;
    int neighbours[3][2] = {{row, column - 1}, {row, column + 1}, {row + step, column + step}};
    for (int i = 0; i < 3; i++) {
        int r = neighbours[i][0], c = neighbours[i][1];
        if (r >= rows || c < 0 || c > 2 * r) continue;
        if (cell == 'A' || board[r][c] == cell) score += remove_cell(r, c);
    }
    return score;
}

int main(void) {
    if (scanf("%d", &rows) != 1) return 1;
    for (int row = 0; row < rows; row++) {
        if (scanf("%99s", board[row]) != 1) return 1;
    }
    int best = 0;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column <= 2 * row; column++) {
            memset(removed, 0, sizeof removed);
            memset(swept, 0, sizeof swept);
            int score = remove_cell(row, column);
            if (score > best) best = score;
        }
    }
    printf("%d\n", best);
    return 0;
}
