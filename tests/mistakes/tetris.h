/* Solves tetris with one mistake. Define MISTAKE as an enumerator, then include this file. */
#include <stdio.h>

enum mistake {
    NONE, /* nothing: the answers are right */
    NO_ROTATION, /* dropped the piece only as it is shown */
    TWO_ROTATIONS, /* assumed that a half turn changes nothing, as for I, S and Z */
    TRANSPOSE_AS_ROTATION, /* swapped rows and columns without reversing either */
    MIRROR_IMAGES, /* tried the flipped piece too */
    BOX_NOT_TRIMMED, /* kept the whole 4 by 4 box between the walls */
    LAST_COLUMN_SKIPPED, /* ended the loop over columns one early */
    PASSES_THROUGH_OVERHANGS, /* took any resting place, whether or not the piece can get there */
    STARTS_INSIDE_BOARD, /* started the piece in the top rows instead of above them */
    STOPS_IN_MID_AIR, /* counted rows at every step of the fall */
    ONLY_LOWEST_CELLS_COLLIDE, /* tested only the piece's bottom row while it fell */
    PIECE_NOT_ERASED, /* left each trial drop on the board */
    ONLY_ADJACENT_ROWS, /* counted the longest run of complete rows */
    TOP_ROW_NOT_COUNTED, /* counted from the floor up with row > 0 */
    AT_MOST_THREE_ROWS, /* forgot the upright I and capped the answer at three */
    FIRST_SCORING_DROP, /* kept the first drop that completes a row instead of the best */
    BEST_KEPT_BETWEEN_SETS, /* did not reset the best for the next set */
};

enum { BOX = 4, CELLS = 4, HEIGHT = 6, WIDTH = 10 };

/* Cells are counted from the top left corner of the box. */
struct piece {
    int row[CELLS], column[CELLS];
};

struct board {
    char cell[HEIGHT][WIDTH + 1];
};

static struct board board;
static int best;

static int makes(enum mistake mistake) { return mistake == MISTAKE; }

static int smallest(const int values[CELLS]) {
    int result = values[0];
    for (int i = 1; i < CELLS; i++) {
        if (values[i] < result) result = values[i];
    }
    return result;
}

static int largest(const int values[CELLS]) {
    int result = values[0];
    for (int i = 1; i < CELLS; i++) {
        if (values[i] > result) result = values[i];
    }
    return result;
}

static struct piece turned(struct piece piece) {
    struct piece result;
    for (int i = 0; i < CELLS; i++) {
        result.row[i] = piece.column[i];
        result.column[i] = makes(TRANSPOSE_AS_ROTATION) ? piece.row[i] : BOX - 1 - piece.row[i];
    }
    return result;
}

static struct piece flipped(struct piece piece) {
    for (int i = 0; i < CELLS; i++) piece.column[i] = BOX - 1 - piece.column[i];
    return piece;
}

static int fits(struct piece piece, int top, int left) {
    for (int i = 0; i < CELLS; i++) {
        if (makes(ONLY_LOWEST_CELLS_COLLIDE) && piece.row[i] != largest(piece.row)) continue;
        int row = top + piece.row[i];
        if (row >= HEIGHT) return 0;
        if (row >= 0 && board.cell[row][left + piece.column[i]] == '#') return 0;
    }
    return 1;
}

static int complete_rows(const struct board *filled) {
    int total = 0, run = 0, longest_run = 0;
    for (int row = makes(TOP_ROW_NOT_COUNTED) ? 1 : 0; row < HEIGHT; row++) {
        int complete = 1;
        for (int column = 0; column < WIDTH; column++) complete &= filled->cell[row][column] == '#';
        total += complete;
        run = complete ? run + 1 : 0;
        if (run > longest_run) longest_run = run;
    }
    return makes(ONLY_ADJACENT_ROWS) ? longest_run : total;
}

static void score_position(struct piece piece, int top, int left) {
    struct board filled = board;
    for (int i = 0; i < CELLS; i++) {
        int row = top + piece.row[i];
        if (row >= 0) filled.cell[row][left + piece.column[i]] = '#';
    }
    if (makes(PIECE_NOT_ERASED)) board = filled;
    if (makes(FIRST_SCORING_DROP) && best > 0) return;
    int score = complete_rows(&filled);
    if (makes(AT_MOST_THREE_ROWS) && score > 3) score = 3;
    if (score > best) best = score;
}

static void drop(struct piece piece, int left) {
    int start = makes(STARTS_INSIDE_BOARD) ? -smallest(piece.row) : -BOX;
    for (int top = start; top < HEIGHT; top++) {
        if (fits(piece, top, left)) {
            int rests = !fits(piece, top + 1, left);
            if (rests || makes(STOPS_IN_MID_AIR)) score_position(piece, top, left);
            if (!rests) continue;
        }
        if (!makes(PASSES_THROUGH_OVERHANGS)) return;
    }
}

static void try_every_drop(struct piece piece) {
    int rotations = makes(NO_ROTATION) ? 1 : makes(TWO_ROTATIONS) ? 2 : 4;
    for (int turns = 0; turns < rotations; turns++) {
        int first = makes(BOX_NOT_TRIMMED) ? 0 : -smallest(piece.column);
        int last = makes(BOX_NOT_TRIMMED) ? WIDTH - BOX : WIDTH - 1 - largest(piece.column);
        if (makes(LAST_COLUMN_SKIPPED)) last--;
        for (int left = first; left <= last; left++) drop(piece, left);
        piece = turned(piece);
    }
}

static int read_set(struct piece *piece) {
    int found = 0;
    for (int row = 0; row < BOX; row++) {
        char line[BOX + 1];
        if (scanf("%4s", line) != 1) return 0;
        for (int column = 0; column < BOX; column++) {
            if (line[column] != '#' || found == CELLS) continue;
            piece->row[found] = row;
            piece->column[found] = column;
            found++;
        }
    }
    for (int row = 0; row < HEIGHT; row++) {
        if (scanf("%10s", board.cell[row]) != 1) return 0;
    }
    return found == CELLS;
}

int main(void) {
    struct piece piece;
    while (read_set(&piece)) {
        if (!makes(BEST_KEPT_BETWEEN_SETS)) best = 0;
        try_every_drop(piece);
        if (makes(MIRROR_IMAGES)) try_every_drop(flipped(piece));
        printf("%d\n", best);
    }
    return 0;
}
