/* Solves triangles with one mistake. Define MISTAKE as an enumerator, then include this file. */
#include <stdio.h>

enum mistake {
    NONE, /* nothing: the answers are right */
    SQUARE_GRID, /* took the cells straight above and below in the text as neighbours */
    ORIENTATION_SWAPPED, /* joined even cells to the row above and odd cells to the row below */
    CORNER_NEIGHBOUR, /* joined every cell to both rows, so across a corner too */
    LETTERS_SCORED, /* counted removed A and R cells in the score */
    REMOVED_CELLS_NOT_RESTORED, /* kept one visited array for all picks */
    A_SPARES_LETTERS, /* let A remove only its coloured neighbours */
    R_SPARES_LETTERS, /* let R remove only the coloured cells of its row */
    R_SWEEPS_RIGHT_ONLY, /* started the sweep at the R instead of the start of the row */
    R_ALSO_ACTS_AS_A, /* let R remove its neighbour in another row */
    R_COUNTS_CELLS_AGAIN, /* scored the whole row, including cells removed earlier */
    SWEPT_COLOUR_DOES_NOT_SPREAD, /* did not go on from the colours that an R removed */
    COLOUR_SETS_OFF_LETTERS, /* let a colour remove a neighbouring A or R */
    LETTER_ASSUMED_BEST, /* tried colours as the pick only on boards without letters */
    LAST_ROW_NEVER_PICKED, /* ended the loop over picks one row early */
    ZERO_IS_EMPTY, /* took colour 0 for an empty cell */
    SCORE_IN_ONE_BYTE, /* kept the score in an unsigned char */
};

enum { MAX_ROWS = 50, MAX_WIDTH = 2 * MAX_ROWS - 1 };

static int rows;
static char board[MAX_ROWS][MAX_WIDTH + 1];
static char removed[MAX_ROWS][MAX_WIDTH];
/* Where each row's sweep began, so that a row full of R is not swept once for each. */
static int swept_from[MAX_ROWS];

static int makes(enum mistake mistake) { return mistake == MISTAKE; }

static int width(int row) { return 2 * row + 1; }

static int is_letter(char cell) { return cell == 'A' || cell == 'R'; }

static int worth(char cell) {
    if (is_letter(cell)) return makes(LETTERS_SCORED);
    return !(makes(ZERO_IS_EMPTY) && cell == '0');
}

static int removes_neighbour(char cell, char neighbour) {
    if (cell == 'A') return !(makes(A_SPARES_LETTERS) && is_letter(neighbour));
    if (cell == 'R') return makes(R_ALSO_ACTS_AS_A);
    return neighbour == cell || (makes(COLOUR_SETS_OFF_LETTERS) && is_letter(neighbour));
}

static int remove_cell(int row, int column);

static int spread(char cell, int row, int column) {
    if (row < 0 || row >= rows || column < 0 || column >= width(row)) return 0;
    return removes_neighbour(cell, board[row][column]) ? remove_cell(row, column) : 0;
}

static int remove_neighbours(int row, int column) {
    char cell = board[row][column];
    int points_up = column % 2 == (makes(ORIENTATION_SWAPPED) ? 1 : 0);
    int joins_both_rows = makes(SQUARE_GRID) || makes(CORNER_NEIGHBOUR);
    int shift = makes(SQUARE_GRID) ? 0 : 1;
    int score = spread(cell, row, column - 1);
    score += spread(cell, row, column + 1);
    if (points_up || joins_both_rows) score += spread(cell, row + 1, column + shift);
    if (!points_up || joins_both_rows) score += spread(cell, row - 1, column - shift);
    return score;
}

static int sweep(int row, int start) {
    int end = swept_from[row];
    if (start >= end) return 0;
    swept_from[row] = start;
    int score = 0;
    for (int column = start; column < end; column++) {
        char cell = board[row][column];
        if (makes(R_SPARES_LETTERS) && is_letter(cell)) continue;
        if (removed[row][column]) {
            if (makes(R_COUNTS_CELLS_AGAIN)) score += worth(cell);
        } else if (makes(SWEPT_COLOUR_DOES_NOT_SPREAD) && !is_letter(cell)) {
            removed[row][column] = 1;
            score += worth(cell);
        } else {
            score += remove_cell(row, column);
        }
    }
    return score;
}

static int remove_cell(int row, int column) {
    if (removed[row][column]) return 0;
    removed[row][column] = 1;
    char cell = board[row][column];
    int score = worth(cell);
    if (cell == 'R') score += sweep(row, makes(R_SWEEPS_RIGHT_ONLY) ? column : 0);
    return score + remove_neighbours(row, column);
}

static void restore_board(void) {
    for (int row = 0; row < rows; row++) {
        swept_from[row] = width(row);
        for (int column = 0; column < width(row); column++) removed[row][column] = 0;
    }
}

int main(void) {
    if (scanf("%d", &rows) != 1) return 1;
    int has_letter = 0;
    for (int row = 0; row < rows; row++) {
        if (scanf("%99s", board[row]) != 1) return 1;
        for (int column = 0; column < width(row); column++) {
            has_letter |= is_letter(board[row][column]);
        }
    }

    int best = 0;
    int rows_tried = makes(LAST_ROW_NEVER_PICKED) ? rows - 1 : rows;
    int letters_only = makes(LETTER_ASSUMED_BEST) && has_letter;
    restore_board();
    for (int row = 0; row < rows_tried; row++) {
        for (int column = 0; column < width(row); column++) {
            if (letters_only && !is_letter(board[row][column])) continue;
            int score = remove_cell(row, column);
            if (makes(SCORE_IN_ONE_BYTE)) score = (unsigned char)score;
            if (score > best) best = score;
            if (!makes(REMOVED_CELLS_NOT_RESTORED)) restore_board();
        }
    }
    printf("%d\n", best);
    return 0;
}
