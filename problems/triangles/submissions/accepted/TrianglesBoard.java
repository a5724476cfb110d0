// TopCoder class: a recursive flood fill that stamps each cell with the pick that removed it.
public class TrianglesBoard {
    private String[] board;
    private int[][] removedBy;
    private int[] sweptBy;
    private int pick;

    public int maxScore(String[] board) {
        this.board = board;
        removedBy = new int[board.length][2 * board.length];
        sweptBy = new int[board.length];
        int best = 0;
        for (int row = 0; row < board.length; row++) {
            for (int column = 0; column <= 2 * row; column++) {
                // A cell cannot score more than a pick that removes it.
                if (removedBy[row][column] != 0) continue;
                pick++;
                best = Math.max(best, remove(row, column));
            }
        }
        return best;
    }

    private int remove(int row, int column) {
        if (removedBy[row][column] == pick) return 0;
        removedBy[row][column] = pick;
        char cell = board[row].charAt(column);
        int score = Character.isDigit(cell) ? 1 : 0;
        if (cell == 'R') {
            if (sweptBy[row] == pick) return 0;
            sweptBy[row] = pick;
            for (int other = 0; other <= 2 * row; other++) score += remove(row, other);
            return score;
        }
        int step = column % 2 == 0 ? 1 : -1;
        if (reaches(cell, row, column - 1)) score += remove(row, column - 1);
        if (reaches(cell, row, column + 1)) score += remove(row, column + 1);
        if (reaches(cell, row + step, column + step)) score += remove(row + step, column + step);
        return score;
    }

    private boolean reaches(char cell, int row, int column) {
        if (row >= board.length || column < 0 || column > 2 * row) return false;
        return cell == 'A' || board[row].charAt(column) == cell;
    }
}
