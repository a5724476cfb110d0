/* Simulates every drop, using the contest's files. The piece must end up inside the board. */
#include <stdbool.h>
#include <stdio.h>

enum { SETS = 5, BOX = 4, CELLS = 4, HEIGHT = 6, WIDTH = 10 };

static struct {
    int row, column;
} piece[CELLS];
static char board[HEIGHT][WIDTH + 1];

static bool fits(int top, int left) {
    for (int i = 0; i < CELLS; i++) {
        int row = top + piece[i].row, column = left + piece[i].column;
        if (column < 0 || column >= WIDTH || row >= HEIGHT) return false;
        if (row >= 0 && board[row][column] == '#') return false;
    }
    return true;
}

static int rows_completed(int left) {
    int top = -BOX;
    if (!fits(top, left)) return 0;
    while (fits(top + 1, left)) top++;
    int filled[HEIGHT] = {0};
    for (int i = 0; i < CELLS; i++) {
        if (top + piece[i].row < 0) return 0;
        filled[top + piece[i].row]++;
    }
    int complete = 0;
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) filled[row] += board[row][column] == '#';
        complete += filled[row] == WIDTH;
    }
    return complete;
}

static void turn(void) {
    for (int i = 0; i < CELLS; i++) {
        int row = piece[i].row;
        piece[i].row = piece[i].column;
        piece[i].column = BOX - 1 - row;
    }
}

static bool read_set(FILE *input) {
    int found = 0;
    for (int i = 0; i < BOX * BOX; i++) {
        char cell;
        if (fscanf(input, " %c", &cell) != 1) return false;
        if (cell != '#') continue;
        piece[found].row = i / BOX;
        piece[found].column = i % BOX;
        found++;
    }
    for (int row = 0; row < HEIGHT; row++) {
        if (fscanf(input, "%10s", board[row]) != 1) return false;
    }
    return true;
}

int main(void) {
    FILE *input = fopen("DATA5.txt", "r");
    FILE *output = fopen("OUT5.txt", "w");
    if (!input || !output) return 1;
    for (int set = 0; set < SETS; set++) {
        if (!read_set(input)) return 1;
        int best = 0;
        for (int turns = 0; turns < 4; turns++) {
            for (int left = 1 - BOX; left < WIDTH; left++) {
                int complete = rows_completed(left);
                if (complete > best) best = complete;
            }
            turn();
        }
        fprintf(output, "%d\n", best);
    }
    fclose(input);
    return fclose(output) != 0;
}
